import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import type { Toolchain } from '../toolchain.ts';
import { copy } from './copy.ts';
import { detect } from './detect.ts';
import { checkers } from './diagnostics.ts';
import { downloads } from './downloads.ts';
import { language } from './language.ts';
import { probe } from './probe.ts';
import { settings } from './settings.ts';
import { skips } from './skips.ts';
import { wording } from './wording.ts';

export const node: Toolchain = {
  name: 'node',
  detect,
  files: {
    source: /\.([cm]?[jt]sx?|vue|svelte)$/,
    test: /(^|[/._-])(test-d|setupTests)\.\w+$|(^|\/)test[_-][^/]*\.[cm]?[jt]sx?$/,
    setUp: /(^|\/)(package|[tj]sconfig[^/]*)\.json$/,
  },
  checkers,
  env: (cache) => ({
    // Otherwise `npx` of a missing package hangs.
    npm_config_offline: 'true',
    // A task runner's cache must neither answer for a test, nor keep for the user's shell what the sandbox gave.
    TURBO_FORCE: 'true',
    TURBO_CACHE_DIR: join(cache, 'turbo'),
    // Its successor, TURBO_CACHE, gives way to TURBO_FORCE, and is not known before 2.3.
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
  downloads,
  language,
  programs: { launchers: ['npx', 'npm', 'pnpm', 'yarn', 'bunx?'], linters: ['prettier(:check)?', 'biome', 'tsc'] },
  wording,
  copy,
};
