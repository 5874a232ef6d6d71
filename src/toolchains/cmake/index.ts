import { createHash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';

export const cmake: Toolchain = {
  name: 'cmake',
  detect,
  files: {
    source: /\.(c|cc|cpp|cxx|cu|h|hh|hpp|hxx)$/,
    test: /(^|\/)(test[_-][^/]*|[^/]*(_unittest|[a-z\d]Tests?))\.(c|cc|cpp|cxx)$/,
    setUp: /(^|\/)(CMakeLists\.txt|CMake(User)?Presets\.json)$|\.cmake$/,
  },
  env: (cache, { dir }) => ({
    // A build folder serves one source folder, so a scratch copy gets its own.
    LH_BUILD: join(cache, `build-${createHash('sha256').update(dir).digest('hex').slice(0, 8)}`),
    CMAKE_BUILD_PARALLEL_LEVEL: process.env.CMAKE_BUILD_PARALLEL_LEVEL ?? String(availableParallelism()),
  }),
  probe: { standIns: standInsFor('cmake', 'ctest') },
};
