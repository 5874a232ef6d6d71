import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';
import { checkers } from './diagnostics.ts';
import { downloads } from './downloads.ts';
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
};
