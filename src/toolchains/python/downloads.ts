import { join } from 'node:path';
import { exportLines } from '../probes/variables.ts';
import type { Downloads } from '../toolchain.ts';

export const downloads: Downloads = {
  program: 'uv',
  neededFor: ['uv.lock'],
  forExecutor: ({ writable }) => exportLines({ UV_CACHE_DIR: join(writable, 'uv') }),
};
