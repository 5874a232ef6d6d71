import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { quote } from '../../system/shell-text/quote.ts';
import { anyOf } from '../../system/text.ts';
import { type FoundCheck, filesBelow, type Place, read, readManifest, upwards } from '../place.ts';
import { settingsOf, stringsOf } from '../settings/formats.ts';

interface Manifest {
  packageManager?: unknown;
  scripts?: Record<string, unknown>;
}

const manifestIn = (dir: string): Manifest => readManifest(dir, 'package.json');

const LOCK_FILES = {
  'pnpm-lock.yaml': 'pnpm',
  'pnpm-workspace.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
};

export function packageManager(place: Place): string {
  for (const dir of upwards(place)) {
    const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(manifestIn(dir).packageManager))?.[1];
    const found = declared ?? Object.entries(LOCK_FILES).find(([file]) => existsSync(join(dir, file)))?.[1];
    if (found) return found;
  }
  return 'npm';
}

/** Such as `lint:check`, `lint-ci` and `check:lint`. */
const checking = (...nouns: string[]): string[] =>
  nouns.flatMap((noun) =>
    ['check', 'ci'].flatMap((verb) => [':', '-'].flatMap((sign) => [noun + sign + verb, verb + sign + noun])),
  );

/** The scripts that make a check, by the check's name, with the likeliest spelling first. */
const SCRIPTS = {
  test: ['test', 'test:run', 'test:ci', 'test-ci', 'ci:test', 'test:once', 'test:unit', 'test-unit'],
  typecheck: ['typecheck', ...checking('type', 'types', 'typecheck', 'tsc'), 'lint:types'],
  lint: ['lint', ...checking('lint', 'eslint')],
  format: checking('format', 'fmt', 'prettier'),
};

/** `npm init` writes such a script, and it says nothing about the code. */
const PLACEHOLDER = /^\s*((echo\s+("[^"]*"|'[^']*'|[^;&|]*)|exit\s+\d+|true)\s*(&&|;|$)\s*)*$/;

/** A check must end by itself, and must not rewrite what it judges. */
export const UNFIT = anyOf(
  /\s--(watch|watchAll|fix|write|apply)(?!=false)(?![\w-])/,
  /\bvitest (watch|dev)\b|\b(vitest|mocha|ava|tsc|prettier)\b[^&|;]* -w(?!\S)|\bnodemon\s/,
  /\b(run|pnpm|yarn) \S+:(watch|fix)(?!\S)/,
);

/** The plugins of Nx's that give each project a target, under these names unless their options have others. */
const NX_PLUGINS: Record<string, Record<string, string | null>> = {
  '@nx/eslint/plugin': { targetName: 'lint' },
  '@nx/jest/plugin': { targetName: 'test' },
  // Only its older versions run tests.
  '@nx/vite/plugin': { testTargetName: null, typecheckTargetName: 'typecheck' },
  '@nx/vitest': { testTargetName: 'test' },
  '@nx/js/typescript': { 'typecheck.targetName': 'typecheck' },
};

/** A project's file that does not parse is for Nx to complain of. */
const settingsIn = (dir: string, file: string) => new Map(attempt(() => settingsOf(read(dir, file) ?? '{}', file)));

function inferredTargets(dir: string): string[] {
  const settings = settingsIn(dir, 'nx.json');
  const entries = [...settings].filter(([key]) => /^plugins(\.\d+(\.plugin)?)?$/.test(key));
  return entries.flatMap(([key, plugins]) => {
    const option = (name = '') => settings.get(`${key.replace(/\.plugin$/, '')}.options.${name}`);
    return stringsOf(plugins)
      .flatMap((plugin) => Object.entries(NX_PLUGINS[plugin] ?? {}))
      .flatMap(([name, usual]) => (option(name.split('.')[0]) === false ? [] : stringsOf(option(name) ?? usual)));
  });
}

/** The targets that can be checks. Nx passes one that no project has, so `targetDefaults` shows nothing. */
function nxTargets(dir: string): string[] {
  if (!existsSync(join(dir, 'nx.json'))) return [];
  const declared = filesBelow(dir, /^(project|package)\.json$/, 4).flatMap((file) =>
    [...settingsIn(dir, file)].flatMap(([key, value]) => {
      const name = /^(?:scripts|(?:nx\.)?targets)\.([^.]+)/.exec(key)?.[1];
      if (!name || (key.startsWith('scripts.') && PLACEHOLDER.test(String(value)))) return [];
      return { name, unfit: UNFIT.test(String(value)) || (value === true && /\.options\.(watch|fix)$/.test(key)) };
    }),
  );
  const isFit = (target: string) => !declared.some(({ name, unfit }) => unfit && name === target);
  return [...inferredTargets(dir), ...declared.map(({ name }) => name)].filter(isFit);
}

const EXECUTORS: Record<string, string> = { npm: 'npx', pnpm: 'pnpm exec', yarn: 'yarn', bun: 'bunx' };

/** Whether one script cannot pass without running another, or the same command. */
function isCalledBy(scripts: Record<string, unknown>, caller: string, wanted: string, seen: string[] = []): boolean {
  const text = String(scripts[caller] ?? '');
  if (seen.includes(caller) || /[;|]|(?<!&)&(?!&)/.test(text)) return false;
  return text.split('&&').some((part) => {
    const called = /^(?:npm|pnpm|yarn|bun) (?:run(?:-script)? )?(?:-s |--silent )?(\S+)$/.exec(part.trim())?.[1];
    if (called === wanted || part.trim() === scripts[wanted]) return true;
    return called !== undefined && isCalledBy(scripts, called, wanted, [...seen, caller]);
  });
}

export function detect(place: Place): FoundCheck[] {
  const scripts = manifestIn(place.dir).scripts ?? {};
  const targets = nxTargets(place.dir);
  const fit = (script: unknown) => typeof script === 'string' && !PLACEHOLDER.test(script) && !UNFIT.test(script);
  const test = SCRIPTS.test.find((spelling) => fit(scripts[spelling]));
  // Only npm is sure to run the scripts before and after.
  const isPartOfTest = (script: string) =>
    (packageManager(place) === 'npm' ? ['', 'pre', 'post'] : ['']).some(
      (when) => test && isCalledBy(scripts, when + test, script),
    );
  return Object.entries(SCRIPTS).flatMap(([name, spellings]) => {
    const script = spellings.find((spelling) => fit(scripts[spelling]));
    const target = spellings.find((spelling) => targets.includes(spelling));
    if ((!script && !target) || (script && name !== 'test' && isPartOfTest(script))) return [];
    const manager = packageManager(place);
    const check = { name, ...(name !== 'test' && { lints: true as const }) };
    if (!script) return { ...check, run: `${EXECUTORS[manager]} nx run-many -t ${target}`, source: 'nx.json' };
    // `bun test` is Bun's own runner, not the script.
    const run = script === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${script}`;
    return { ...check, run, source: 'package.json' };
  });
}

export const hasTestScript = (place: Place): boolean => detect(place).some(({ lints }) => !lints);

/** The commands that run the project's scripts with such a name. */
export function scriptsOf(place: Place, isWanted: (name: string) => boolean): string[] {
  const scripts = Object.entries(manifestIn(place.dir).scripts ?? {});
  const names = scripts.flatMap(([name, script]) => (isWanted(name) && !UNFIT.test(String(script)) ? name : []));
  return names.map((name) => `${packageManager(place)} run ${/^[\w:.-]+$/.test(name) ? name : quote(name)}`);
}
