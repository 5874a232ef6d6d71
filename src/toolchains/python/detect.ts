import { existsSync } from 'node:fs';
import { join, posix, relative, sep } from 'node:path';
import { type Platform, programFile } from '../../system/platform.ts';
import { onPath } from '../../system/search-path.ts';
import { type FoundCheck, filesBelow, filesIn, firstIn, type Place, read, upwards } from '../place.ts';

/** Files that show a tool to be in use, each with what it must say. */
type Signs = [file: string, sign: RegExp][];

const ANY = /^/;
const MANIFESTS = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'];
const PYTEST: Signs = [
  ['pytest.ini', ANY],
  ['pytest.toml', ANY],
  ['conftest.py', ANY],
  ...MANIFESTS.map((file): Signs[number] => [file, /^[^#\n]*\bpytest\b/m]),
];
const DJANGO: Signs = [['manage.py', /\bdjango/i]];
const RUFF: Signs = [
  ['ruff.toml', ANY],
  ['.ruff.toml', ANY],
  ['pyproject.toml', /^\[tool\.ruff[\].]/m],
];
const MYPY: Signs = [
  ['mypy.ini', ANY],
  ['.mypy.ini', ANY],
  ['pyproject.toml', /^\[tool\.mypy\]/m],
  ['setup.cfg', /^\[mypy\]/m],
];

const signIn = (dir: string, signs: Signs): string | undefined =>
  signs.find(([file, sign]) => existsSync(join(dir, file)) && sign.test(read(dir, file) ?? ''))?.[0];

/** Hooks activate no environment, so a command has to name the project's own. */
function inEnvironment(place: Place, program: string): string | undefined {
  const paths = ['.venv', 'venv'].flatMap((env) => [`${env}/bin/${program}`, `${env}/Scripts/${program}.exe`]);
  const found = upwards(place)
    .flatMap((dir) => paths.map((path) => join(dir, path)))
    .find(existsSync);
  return found && relative(place.dir, found).replaceAll(sep, '/');
}

const plainly = ({ dir }: Place, program: string): string =>
  firstIn(dir, 'poetry.lock') ? `poetry run ${program}` : program;

/** On Windows `python3` opens the Store, unless Python came from there. */
const pythonOf = (place: Place, platform: Platform): string =>
  inEnvironment(place, 'python') ?? plainly(place, platform === 'win32' ? 'python' : 'python3');

const TEST_FILE = /^(test_.*|.*_test|conftest)\.py$/;

function testFilesIn(dir: string): string[] {
  const below = (folder: string) => filesBelow(join(dir, folder), TEST_FILE, 3).map((path) => `${folder}/${path}`);
  return [...filesIn(dir).filter((name) => TEST_FILE.test(name)), ...['tests', 'test'].flatMap(below)];
}

/** What follows `-m unittest`, if that would find every test. It silently passes over those written for pytest. */
function unittestArguments(dir: string, files: string[]): string | undefined {
  const isPlain = (path: string) => {
    const text = read(dir, path) ?? '';
    return (
      /(^|\/)test_[^/]*$/.test(path) &&
      /\bunittest\b/.test(text) &&
      !/\bpytest\b|^(async )?def test|^class Test\w*:/m.test(text)
    );
  };
  if (!files.every(isPlain)) return undefined;
  const isReached = (folder: string): boolean =>
    folder === '.' || (existsSync(join(dir, folder, '__init__.py')) && isReached(posix.dirname(folder)));
  const folders = [...new Set(files.map(posix.dirname))];
  if (folders.every(isReached)) return '';
  return folders.length === 1 && /^[\w/]+$/.test(`${folders}`) ? ` discover -s ${folders}` : undefined;
}

function testCheck(place: Place, platform: Platform): FoundCheck | undefined {
  const { dir } = place;
  const python = inEnvironment(place, 'python');
  const pytest = { name: 'pytest', run: python ? `${python} -m pytest` : plainly(place, 'pytest') };
  const signed = signIn(dir, PYTEST);
  if (signed) return { ...pytest, source: signed };
  if (signIn(dir, DJANGO)) {
    return { name: 'django', run: `${pythonOf(place, platform)} manage.py test --noinput`, source: 'manage.py' };
  }
  const files = testFilesIn(dir);
  const [source] = files;
  if (!source) return undefined;
  const more = unittestArguments(dir, files);
  return more === undefined
    ? { ...pytest, source }
    : { name: 'unittest', run: `${pythonOf(place, platform)} -m unittest${more}`, source };
}

/** Unless its settings name the files, mypy must be told. */
function mypyArguments(dir: string, source: string): string {
  const section = /^\[(?:tool\.)?mypy\]((?:(?!^\[)[\s\S])*)/m.exec(read(dir, source) ?? '')?.[1] ?? '';
  if (/^\s*(files|packages|modules)\s*[=:]/im.test(section)) return '';
  return firstIn(dir, 'src') ? ' src' : ' .';
}

function lintChecks(place: Place, platform: Platform): FoundCheck[] {
  const { dir } = place;
  const [ruff, mypy] = [signIn(dir, RUFF), signIn(dir, MYPY)];
  const check = (name: string, source: string, more: string): FoundCheck[] => {
    const own = inEnvironment(place, name);
    // Many projects leave these to pre-commit, which installs them for itself.
    const isInstalled =
      own || onPath(programFile(platform, name)) || read(dir, 'poetry.lock')?.includes(`name = "${name}"`);
    return isInstalled ? [{ name, run: (own ?? plainly(place, name)) + more, source, lints: true }] : [];
  };
  return [
    ...(mypy ? check('mypy', mypy, mypyArguments(dir, mypy)) : []),
    // With `fix = true` in its settings, ruff would rewrite what it judges.
    ...(ruff ? check('ruff', ruff, ' check --no-fix') : []),
  ];
}

export const detect = (place: Place, platform: Platform): FoundCheck[] =>
  [testCheck(place, platform) ?? [], lintChecks(place, platform)].flat();

/** `python -m` puts the project on Python's path, and a folder keeps examples and vendored tests out. */
export function otherSpellings(run: string, dir: string): string[] {
  if (!/(^| )pytest$/.test(run)) return [];
  const pythons = run.endsWith('-m pytest') ? [] : [onPath('python') ? 'python' : 'python3'];
  const starts = [run, ...pythons.map((python) => run.replace(/pytest$/, `${python} -m pytest`))];
  const folders = ['tests', 'test'].filter((folder) => existsSync(join(dir, folder)));
  // With two folders, either one would leave the other's tests out.
  return [...starts.slice(1), ...(folders.length > 0 ? starts.map((start) => `${start} ${folders.join(' ')}`) : [])];
}
