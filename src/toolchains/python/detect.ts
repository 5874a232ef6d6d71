import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../system/files.ts';
import { type FoundCheck, type Place, read } from '../place.ts';

const PYTEST_SIGNS: [file: string, sign: RegExp][] = [
  ['pytest.ini', /^/],
  ['pytest.toml', /^/],
  ['conftest.py', /^/],
  ...['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'].map(
    (file): [string, RegExp] => [file, /^[^#\n]*\bpytest\b/m],
  ),
];

function pythonTestFile(dir: string): string | undefined {
  const paths = ['', 'tests/', 'test/'].flatMap((folder) =>
    (ifPresent(() => readdirSync(join(dir, folder))) ?? []).map((name) => folder + name),
  );
  return paths.find((path) => /(^|\/)(test_[^/]*|[^/]*_test|conftest)\.py$/.test(path));
}

/** Hooks activate no environment, so the command has to name the project's own. */
function pytestCommand(place: Place): string {
  const pythons = ['.venv', 'venv'].flatMap((env) => [`${env}/bin/python`, `${env}/Scripts/python.exe`]);
  const python = pythons.find((path) => existsSync(join(place.dir, path)));
  if (python) return `${python} -m pytest`;
  return existsSync(join(place.dir, 'poetry.lock')) ? 'poetry run pytest' : 'pytest';
}

export function detect(place: Place): FoundCheck[] {
  const signed = PYTEST_SIGNS.find(([file, sign]) => {
    const text = read(place.dir, file);
    return text !== undefined && sign.test(text);
  });
  const source = signed?.[0] ?? pythonTestFile(place.dir);
  return source ? [{ name: 'pytest', run: pytestCommand(place), source }] : [];
}
