// What pip, uv and Poetry have installed. Each lists a package's files, with their hashes, in its RECORD.

import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { readBytes } from '../../system/files.ts';
import { child, folderOf } from '../../system/folders.ts';
import { tableOf } from '../../system/table.ts';
import { parseToml } from '../../system/toml.ts';
import type { Installs, Package } from '../toolchain.ts';

const SITE = /^(.*[/\\]site-packages)[/\\](.*)$/;
/** An installer's own notes, and what a new environment starts with. */
const BOOKKEEPING = /^[^/\\]+\.(dist|egg)-info\b|^(_virtualenv\.\w+|easy-install\.pth)$|\.(egg-link|pyc)$/;
const SEEDS = ['pip', 'setuptools', 'wheel'];
const LOCKS = { 'uv.lock': 'uv lock', 'poetry.lock': 'poetry lock', 'pdm.lock': 'pdm lock' };

const normalised = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');
export const nameIn = (requirement: string): string => normalised(/^[\w.-]*/.exec(requirement.trim())?.[0] ?? '');
const textOf = (path: string): string => attempt(() => readBytes(path, 16 * 1024 * 1024)?.toString()) ?? '';

interface Distribution {
  folder: string;
  name: string;
  /** By path from site-packages. Empty where the installer gives none. */
  hashes: Map<string, string>;
  requires: string[];
}

function distributionsIn(site: string): Distribution[] {
  return readdirSync(site)
    .filter((name) => name.endsWith('.dist-info'))
    .map((info) => {
      const rows = textOf(join(site, info, 'RECORD')).matchAll(/^"?(.+?)"?,(?:sha256=([\w-]+))?,\d*\r?$/gm);
      const requires = textOf(join(site, info, 'METADATA')).matchAll(/^Requires-Dist: (?!.*\bextra ==)(.*)/gm);
      return {
        folder: join(site, info),
        name: nameIn(info.split('-')[0] as string),
        hashes: new Map([...rows].map(([, path = '', hash = '']) => [path, hash])),
        requires: [...requires].map(([, requirement = '']) => nameIn(requirement)),
      };
    });
}

const hashOf = (path: string): string | undefined =>
  attempt(() =>
    createHash('sha256')
      .update(readBytes(path, 2 ** 30) as Buffer)
      .digest('base64url'),
  );

function packageOf({ folder, name, hashes }: Distribution): Package[] {
  const modules = new Set([...hashes.keys()].flatMap((path) => /^(\w+)(\/.*)?\.py$/.exec(path)?.[1] ?? []));
  const imported = `^[ \t]*(import|from) +(${[...modules].join('|')})([ .,]|$)`;
  return modules.size > 0 ? [{ name, path: folder, imported }] : [];
}

/** One with a marker may apply to no platform that a lock file is for. */
export function requirementsIn(text: string, withMarkers = false): string[] {
  const { project, tool, 'dependency-groups': groups } = tableOf(attempt(() => parseToml(text, 'pyproject.toml')));
  const { dependencies, 'optional-dependencies': extras } = tableOf(project);
  const listed = [dependencies, ...[extras, groups].flatMap((table) => Object.values(tableOf(table)))].flat();
  const poetrys = Object.keys(tableOf(tableOf(tableOf(tool).poetry).dependencies)).filter((name) => name !== 'python');
  const own = nameIn(String(tableOf(project).name));
  return [...listed, ...poetrys]
    .flatMap((item) => (typeof item === 'string' && (withMarkers || !item.includes(';')) ? nameIn(item) : []))
    .filter((name) => name !== own);
}

export const installs: Installs = {
  sort(folder, files) {
    if (!existsSync(join(folder, 'pyvenv.cfg'))) return undefined;
    const placed = files.flatMap((file) => {
      const [, site, inner] = SITE.exec(file.path) ?? [];
      return site && inner ? { ...file, site, inner: inner.replaceAll('\\', '/') } : [];
    });
    const all = [...new Set(placed.map(({ site }) => site))].flatMap(distributionsIn);
    const isInstalled = ({ path, inner }: (typeof placed)[number]) =>
      BOOKKEEPING.test(inner) ||
      all.some(({ hashes }) => hashes.has(inner) && ['', hashOf(path)].includes(hashes.get(inner)));
    const needed = [...SEEDS, ...all.flatMap(({ requires }) => requires)];
    const fresh = new Set(placed.flatMap(({ path, isNew }) => (isNew ? path : [])));
    return {
      edited: placed.flatMap((file) => (isInstalled(file) ? [] : file.path)),
      added: all
        .filter(({ folder, name }) => fresh.has(join(folder, 'RECORD')) && !needed.includes(name))
        .flatMap(packageOf),
    };
  },
  manifests:
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|Pipfile(\.lock)?|(uv|poetry|pdm)\.lock|tox\.ini|environment\.ya?ml)$|requirements.*\.(txt|in)$/,
  declares: (text, name) => new RegExp(`(?<![\\w-])${name.replaceAll('-', '[-_.]+')}(?![\\w-])`, 'i').test(text),
  unlocked: (texts) =>
    Object.entries(LOCKS).flatMap(([file, command]) =>
      [...texts].flatMap(([manifest, text]) => {
        const lock = child(folderOf(manifest), file);
        if (posix.basename(manifest) !== 'pyproject.toml' || !texts.has(lock)) return [];
        const locked = [...(texts.get(lock) as string).matchAll(/^name = "(.*)"/gm)].map(([, name = '']) =>
          nameIn(name),
        );
        return requirementsIn(text).flatMap((name) => (locked.includes(name) ? [] : { name, manifest, lock, command }));
      }),
    ),
};
