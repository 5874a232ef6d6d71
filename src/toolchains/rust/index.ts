import { basename } from 'node:path';
import { type FoundCheck, type Place, read } from '../place.ts';
import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { checkers } from './diagnostics.ts';
import { downloads } from './downloads.ts';
import { language } from './language.ts';
import { packages } from './packages.ts';
import { settings } from './settings.ts';

function detect({ dir }: Place): FoundCheck[] {
  const manifest = read(dir, 'Cargo.toml');
  if (manifest === undefined) return [];
  const workspace = /^\s*\[workspace[\].]/m.test(manifest) ? ' --workspace' : '';
  return [{ name: 'cargo', run: `cargo test${workspace}`, source: 'Cargo.toml' }];
}

export const rust: Toolchain = {
  name: 'rust',
  detect,
  files: { source: /\.rs$/, test: /(^|\/)test[_-][^/]*\.rs$/, setUp: /(^|\/)Cargo\.toml$/ },
  checkers,
  env: () => ({ CARGO_TERM_COLOR: 'never' }),
  probe: { standIns: standInsFor('cargo') },
  settings,
  skips: {
    files: /\.rs$/,
    skip: [/#\[ignore\b[^\]]*\]\s*(#\[[^\]]*\]\s*)*(pub\s+)?(async\s+)?fn\s+(?<title>\w+)/],
  },
  downloads,
  packages,
  language,
  syntax: {
    files: /\.rs$/,
    grammar: () => import('./grammar.ts'),
    suppressions: { wholeFile: /^#!\[allow\([^\]]*\]/, local: /(?<=^[ \t]*)#!?\[(allow|expect)\([^\]]*\]/ },
  },
  programs: { launchers: ['cargo'], linters: ['clippy', 'rustfmt'] },
  wording: {
    noise: [/^\s*((Compiling|Finished|Running) |note: run with `RUST_BACKTRACE)/],
    uncompiled: [/^error(\[E\d+\]|: could not compile)/m],
    refusedSocket: [/code: 1, kind: PermissionDenied/],
  },
  copy: {
    share: (path) => (basename(path) === 'target' ? {} : undefined),
    // In the real `target`, cargo would later take the earlier tests' binaries for fresh.
    env: ({ builds }) => ({ CARGO_TARGET_DIR: builds }),
  },
};
