import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exportLines } from '../probes/variables.ts';
import type { Downloads } from '../toolchain.ts';

export const downloads: Downloads = {
  program: 'go',
  neededFor: ['go.mod', 'go.work'],
  forExecutor: ({ writable, share }, online) => [
    ...exportLines({ GOCACHE: join(writable, 'go-build') }),
    // The checksum database keeps its state under GOPATH. Checks keep the user's, since they may run programs from it.
    ...(online ? [share(writable, '--gopath')] : []),
  ],
  forChecks: ({ writable, share }) => (existsSync(join(writable, 'go/pkg/mod/cache/lock')) ? [share(writable)] : []),
};
