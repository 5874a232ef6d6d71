import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type FoundCheck, type Place, readManifest, upwards } from '../place.ts';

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

/** The scripts that make a check, by the check's name, with the likeliest spelling first. */
const SCRIPTS = {
  test: ['test'],
  typecheck: ['typecheck', 'type-check', 'check-types'],
  lint: ['lint'],
  format: ['format:check', 'format-check', 'fmt:check', 'prettier:check', 'check:format', 'check-format'],
};

/** `npm init` writes such a script, and it says nothing about the code. */
const PLACEHOLDER = /^\s*((echo\s+("[^"]*"|'[^']*'|[^;&|]*)|exit\s+\d+|true)\s*(&&|;|$)\s*)*$/;

/** A check must end by itself, and must not rewrite what it judges. */
export const UNFIT = /\s--(watch|watchAll|fix|write|apply)(?!=false)(?![\w-])/;

export function detect(place: Place): FoundCheck[] {
  const scripts = manifestIn(place.dir).scripts ?? {};
  const fit = (script: unknown) => typeof script === 'string' && !PLACEHOLDER.test(script) && !UNFIT.test(script);
  return Object.entries(SCRIPTS).flatMap(([name, spellings]) => {
    const script = spellings.find((spelling) => fit(scripts[spelling]));
    if (!script) return [];
    const manager = packageManager(place);
    // `bun test` is Bun's own runner, not the script.
    const run = script === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${script}`;
    return [{ name, run, source: 'package.json', ...(name !== 'test' && { lints: true as const }) }];
  });
}

export const hasTestScript = (place: Place): boolean => detect(place).some(({ lints }) => !lints);
