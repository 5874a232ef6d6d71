import { join } from 'node:path';
import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';
import { checkers } from './diagnostics.ts';
import { downloads } from './downloads.ts';
import { language } from './language.ts';
import { settings } from './settings.ts';
import { skips } from './skips.ts';

export const go: Toolchain = {
  name: 'go',
  detect,
  files: { source: /\.go$/, setUp: /(^|\/)go\.(mod|sum|work)$/ },
  checkers,
  env: (cache) => ({ GOCACHE: join(cache, 'go') }),
  // No variable would do: GOFLAGS=-json makes `go vet` exit 0.
  probe: { standIns: standInsFor('go') },
  settings,
  skips,
  downloads,
  language,
  programs: { launchers: ['go'], linters: ['gofmt', 'vet'] },
  wording: {
    noise: [/^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (FAIL|PASS):|FAIL$)/],
    refusedUnixSocket: [/\b(listen|dial) unix\w* .{0,200}operation not permitted/],
    refusedHost: [/\blookup \S+ on \S+:53: .{0,120}(connection refused|operation not permitted)/],
  },
};
