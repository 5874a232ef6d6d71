import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { filesIn, firstIn, type Place, typed, upwards } from '../place.ts';
import type { Packages } from '../toolchain.ts';
import { nameIn, requirementsIn } from './installs.ts';

const REQUIREMENTS = /(^|\/)[^/]*requirements[^/]*\.txt$/;

function install(place: Place) {
  const { dir } = place;
  const locked = upwards(place).find((folder) => firstIn(folder, 'uv.lock'));
  // It leaves what the user has installed besides, such as an extra.
  if (locked) return { dir: locked, run: 'uv sync --inexact' };
  const venv = upwards(place)
    .flatMap((folder) => ['.venv', 'venv', 'env'].map((name) => join(folder, name)))
    .find((folder) => firstIn(folder, 'pyvenv.cfg'));
  const lists = filesIn(dir).flatMap((name) => (REQUIREMENTS.test(name) ? `-r ${typed(name)}` : []));
  const wanted = lists.join(' ') || (firstIn(dir, 'pyproject.toml', 'setup.py') && '-e .');
  if (!venv || !wanted) return undefined;
  const python = typed(relative(dir, join(venv, 'bin/python')));
  const hasPip = existsSync(join(venv, 'bin/pip'));
  return { dir, run: `${hasPip ? `${python} -m pip install` : `uv pip install --python ${python}`} ${wanted}` };
}

export const packages: Packages = {
  manifests: new RegExp(`(^|/)pyproject\\.toml$|${REQUIREMENTS.source}`),
  listed: (path, text) =>
    REQUIREMENTS.test(path)
      ? (text.match(/^[a-z\d][\w.-]*(?![\w.+-]*:)/gim) ?? []).map(nameIn)
      : requirementsIn(text, true),
  install,
  registries: {
    files: (env, { home, config }) => [
      ...[env.PIP_CONFIG_FILE, env.UV_CONFIG_FILE, '/etc/pip.conf', '/etc/uv/uv.toml'],
      ...['.pip/pip.conf', 'Library/Application Support/pip/pip.conf'].map((name) => join(home, name)),
      ...['pip/pip.conf', 'uv/uv.toml'].map((name) => join(config, name)),
    ],
    names: /^((pip|uv)_)?((extra|default)[-_])?index([-_]url)? *[=:]|^(pip_)?find[-_]links|^url +=|^https?:/i,
    replaces: /^((pip|uv)_)?index[-_]url|^uv_default_index|^default *= *true/i,
    usual: ['pypi.org', 'files.pythonhosted.org'],
  },
};
