import { basename } from 'node:path';
import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';
import { checkers } from './diagnostics.ts';
import { downloads } from './downloads.ts';
import { language } from './language.ts';
import { settings } from './settings.ts';
import { skips } from './skips.ts';

export const rust: Toolchain = {
  name: 'rust',
  detect,
  files: { source: /\.rs$/, test: /(^|\/)test[_-][^/]*\.rs$/, setUp: /(^|\/)Cargo\.toml$/ },
  checkers,
  env: () => ({ CARGO_TERM_COLOR: 'never' }),
  probe: { standIns: standInsFor('cargo') },
  settings,
  skips,
  downloads,
  language,
  programs: { launchers: ['cargo'], linters: ['clippy', 'rustfmt'] },
  wording: {
    noise: [/^\s*((Compiling|Finished|Running) |note: run with `RUST_BACKTRACE)/],
    refusedSocket: [/code: 1, kind: PermissionDenied/],
  },
  copy: {
    share: (path) => (basename(path) === 'target' ? {} : undefined),
    // In the real `target`, cargo would later take the earlier tests' binaries for fresh.
    env: ({ builds }) => ({ CARGO_TARGET_DIR: builds }),
  },
};
