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
  env: () => ({
    // Otherwise `npx` of a missing package hangs.
    npm_config_offline: 'true',
    // A task runner's cache would answer without running a test.
    TURBO_FORCE: 'true',
    NX_SKIP_NX_CACHE: 'true',
  }),
  probe,
  settings,
  skips,
  downloads,
  language,
  programs: { launchers: ['npx', 'npm', 'pnpm', 'yarn', 'bunx?'], linters: ['prettier', 'biome', 'tsc'] },
  wording,
  copy,
};
