import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { exportLines } from '../probes/variables.ts';
import type { Toolchain } from '../toolchain.ts';
import { copy } from './copy.ts';
import { detect, scriptsOf } from './detect.ts';
import { checkers } from './diagnostics.ts';
import { installs } from './installs.ts';
import { modules } from './modules.ts';
import { packages } from './packages.ts';
import { probe } from './probe.ts';
import { settings } from './settings.ts';
import { skips } from './skips.ts';

/** pnpm reads npm's variables, and npm warns of those that it does not know. So only a pnpm project gets them. */
function pnpmVariables(folder: string, isInUse: boolean): Record<string, string> {
  if (!isInUse) return { PNPM_HOME: join(folder, 'pnpm') };
  const settings = {
    store_dir: join(folder, 'pnpm/store'),
    cache_dir: join(folder, 'pnpm/cache'),
  };
  return Object.fromEntries(
    Object.entries(settings).flatMap(([key, value]) => ['npm', 'pnpm'].map((tool) => [`${tool}_config_${key}`, value])),
  );
}

/** pnpm adds nothing to a node_modules that was linked from another store, and asks before it replaces one. */
const PNPM_RELINK = 'pnpm install --config.confirm-modules-purge=false';

export const node: Toolchain = {
  name: 'node',
  detect,
  builds: (place) => ['build', 'compile'].flatMap((wanted) => scriptsOf(place, (name) => name === wanted)),
  files: {
    source: /\.([cm]?[jt]sx?|vue|svelte)$/,
    test: /(^|[/._-])(test-d|tst|setupTests)\.\w+$|(^|\/)test[_-][^/]*\.[cm]?[jt]sx?$/,
    setUp: /(^|\/)(package|[tj]sconfig[^/]*)\.json$/,
  },
  checkers,
  env: (cache) => ({
    // Otherwise `npx` of a missing package hangs.
    npm_config_offline: 'true',
    // A task runner's cache must neither answer for a test, nor keep for the user's shell what the sandbox gave.
    TURBO_FORCE: 'true',
    TURBO_CACHE_DIR: join(cache, 'turbo'),
    // Its successor, TURBO_CACHE, is overridden by TURBO_FORCE, and is not known before 2.3.
    TURBO_REMOTE_CACHE_READ_ONLY: 'true',
    NX_SKIP_NX_CACHE: 'true',
    NX_NO_CLOUD: 'true',
    // Nx talks to its daemon and its plugins over Unix sockets, which the sandbox forbids.
    NX_DAEMON: 'false',
    NX_ISOLATE_PLUGINS: 'false',
    // Nx 23 notes its tasks under its process id, which is the same in each sandbox, and takes a killed run's for a loop.
    NX_INVOCATION_ROOT_PID: String(randomInt(2 ** 23, 2 ** 31)),
  }),
  probe,
  settings,
  skips,
  downloads: {
    forExecutor({ writable }, online, has) {
      const variables = {
        npm_config_cache: join(writable, 'npm'),
        npm_config_offline: 'false',
        ...pnpmVariables(writable, has('pnpm-lock.yaml')),
        // A later Yarn may keep its cache in the project, and has a folder of the user's besides.
        [has('.yarnrc.yml') ? 'YARN_GLOBAL_FOLDER' : 'YARN_CACHE_FOLDER']: join(writable, 'yarn'),
        BUN_INSTALL_CACHE_DIR: join(writable, 'bun'),
      };
      return online ? exportLines(variables) : [];
    },
    firstStep: (has) => (has('pnpm-lock.yaml') ? { run: PNPM_RELINK, before: 'pnpm add' } : undefined),
  },
  language: {
    files: /\.[cm]?[jt]sx?$/,
    cases: /\.(test|spec)\.[cm]?[jt]sx?$/,
    imports:
      /^import\s[\w$*{},\s]*['"][^'"\n]+['"];?|^(?:const|let|var) [\w$:{},\s]+= require\(['"][^'"\n]+['"]\)[\w$.]*;?/gm,
    assertion: /\bt\.(is|not|true|false|ok|throws|\w*[eE]qual)/,
    modules,
    testsInSource: /import\.meta\.vitest/,
  },
  syntax: {
    files: /\.([cm]?[jt]sx?|vue|svelte)$/,
    grammar: () => import('./grammar.ts'),
    suppressions: {
      wholeFile:
        /\/[/*]+\s*(@ts-nocheck|biome-ignore-all|deno-lint-ignore-file|(es|ox)lint-disable(?![-\w])(?![\s\S]*lint-enable))/,
      local: /\/[/*]+\s*(@ts-(ignore|expect-error)|biome-ignore|deno-lint-ignore|(es|ox)lint-disable)[-\w]*/,
    },
  },
  programs: { launchers: ['npx', 'npm', 'pnpm', 'yarn', 'bunx?'], linters: ['prettier(:check)?', 'biome', 'tsc'] },
  wording: {
    noise: [
      /^\s*(at|❯) .*(node_modules|node:|<anonymous>\)$)/,
      /^(> \S+@\S* |> \w+$|npm (error|ERR!|warn|notice)|Node\.js v\d)/,
      /^\s*(● Test suite failed to run|[-+] (Expected|Received)\b *[-+\d ]*$|\+ actual - expected|duration_ms:)/,
      /^[#ℹ] (Subtest:|(tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) \d)/,
    ],
    missingProgram: [/ENOTCACHED|could not determine executable/],
    refusedUnixSocket: [/\b(listen|connect) EPERM:? (operation not permitted )?(?!operation )[^\s:]+(?=\s|$)/],
    refusedHost: [/\bconnect ENETUNREACH\b/],
    refusedSocket: [/\b(listen|connect|bind|socket|spawnSync \S+) EPERM\b/],
    uncompiled: [/\bTS\d{4,5}\b|\bSyntaxError\b|Transform failed/],
    probe: [/\blh\.report\b/],
  },
  copy,
  installs,
  packages,
};
