import { createHash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import { firstIn } from '../place.ts';
import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';
import { settings } from './settings.ts';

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
    CMAKE_BUILD_PARALLEL_LEVEL: commandEnv().CMAKE_BUILD_PARALLEL_LEVEL ?? String(availableParallelism()),
  }),
  probe: { standIns: standInsFor('cmake', 'ctest') },
  settings,
  language: {
    files: /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/,
    cases: /(^|\/)test[_-][^/]*$|([._-]test|Tests?)\.c\w*$/,
    imports: /^#\s*include\s*["<].*[">]/gm,
    assertion: /\b(\w*ASSERT|EXPECT_|REQUIRE|CHECK)\w*\s*\(/,
  },
  // A copy of a build folder would still build and test the original tree.
  copy: { share: (path) => (firstIn(path, 'CMakeCache.txt') ? {} : undefined) },
};
