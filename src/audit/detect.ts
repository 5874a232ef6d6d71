import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../system/errors.ts';
import { ifPresent, readText } from '../system/files.ts';

export interface FoundCheck {
  name: string;
  run: string;
  /** What it was read from, for the user. */
  source: string;
}

/** The project's folder, and the repository's root, up to which a workspace may keep its lock file. */
interface Place {
  dir: string;
  top: string;
}

const MAX_MANIFEST_BYTES = 4 * 1024 * 1024;

const read = (dir: string, name: string): string | undefined => readText(join(dir, name), MAX_MANIFEST_BYTES, name);

function upwards({ dir, top }: Place): string[] {
  return dir === top || dirname(dir) === dir ? [dir] : [dir, ...upwards({ dir: dirname(dir), top })];
}

interface Manifest {
  packageManager?: unknown;
  scripts?: Record<string, unknown>;
}

function manifestIn(dir: string): Manifest {
  const text = read(dir, 'package.json');
  try {
    return JSON.parse(text ?? '{}') ?? {};
  } catch (error) {
    throw new InputError(
      `${join(dir, 'package.json')} does not parse (${messageOf(error)}). Mend it, or name the checks with --check.`,
    );
  }
}

const LOCK_FILES = {
  'pnpm-lock.yaml': 'pnpm',
  'pnpm-workspace.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
};

function packageManager(place: Place): string {
  for (const dir of upwards(place)) {
    const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(manifestIn(dir).packageManager))?.[1];
    const found = declared ?? Object.entries(LOCK_FILES).find(([file]) => existsSync(join(dir, file)))?.[1];
    if (found) return found;
  }
  return 'npm';
}

/** The scripts that make a check, by the check's name, with the likeliest spelling first. */
const SCRIPTS = { test: ['test'], typecheck: ['typecheck', 'type-check', 'check-types'], lint: ['lint'] };

/** `npm init` writes such a script, and it says nothing about the code. */
const PLACEHOLDER = /^\s*((echo\s+("[^"]*"|'[^']*'|[^;&|]*)|exit\s+\d+|true)\s*(&&|;|$)\s*)*$/;

/** A check must end by itself, and must not rewrite what it judges. */
const UNFIT = /\s--(watch|watchAll|fix|write|apply)(?!=false)(?![\w-])/;

function scriptChecks(place: Place): FoundCheck[] {
  const scripts = manifestIn(place.dir).scripts ?? {};
  const fit = (script: unknown) => typeof script === 'string' && !PLACEHOLDER.test(script) && !UNFIT.test(script);
  return Object.entries(SCRIPTS).flatMap(([name, spellings]) => {
    const script = spellings.find((spelling) => fit(scripts[spelling]));
    if (!script) return [];
    const manager = packageManager(place);
    // `bun test` is Bun's own runner, not the script.
    const run = script === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${script}`;
    return [{ name, run, source: 'package.json' }];
  });
}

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

function pytestChecks(place: Place): FoundCheck[] {
  const signed = PYTEST_SIGNS.find(([file, sign]) => {
    const text = read(place.dir, file);
    return text !== undefined && sign.test(text);
  });
  const source = signed?.[0] ?? pythonTestFile(place.dir);
  return source ? [{ name: 'pytest', run: pytestCommand(place), source }] : [];
}

function compiledChecks({ dir }: Place): FoundCheck[] {
  const cargo = read(dir, 'Cargo.toml');
  const workspace = /^\s*\[workspace[\].]/m.test(cargo ?? '') ? ' --workspace' : '';
  return [
    ...(existsSync(join(dir, 'go.mod')) ? [{ name: 'go', run: 'go test ./...', source: 'go.mod' }] : []),
    ...(cargo === undefined ? [] : [{ name: 'cargo', run: `cargo test${workspace}`, source: 'Cargo.toml' }]),
  ];
}

function makeChecks({ dir }: Place): FoundCheck[] {
  const names = readdirSync(dir);
  const source = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => names.includes(name));
  if (!source) return [];
  const rules = [...(read(dir, source) ?? '').matchAll(/^([^\s:#=][^:#=\n]*)::?(?![:=])/gm)];
  const targets = rules.flatMap(([, heads = '']) => heads.split(/\s+/));
  const target = ['test', 'check'].find((name) => targets.includes(name));
  return target ? [{ name: 'make', run: `make ${target}`, source }] : [];
}

/** The checks that the project in `dir` seems to have. Nothing is run to find them. */
export function detectChecks(dir: string, top: string): FoundCheck[] {
  const place = { dir, top };
  const found = [scriptChecks, pytestChecks, compiledChecks].flatMap((detect) => detect(place));
  // Beside a known runner, `make test` most often runs the same tests again, and without per-test results.
  const hasTests = found.some(({ name }) => name !== 'typecheck' && name !== 'lint');
  return hasTests ? found : [...makeChecks(place), ...found];
}
