import { createHash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import type { Platform } from '../../system/platform.ts';
import { type FoundCheck, firstIn, type Place, read } from '../place.ts';
import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { settings } from './settings.ts';

const TESTING = /^\s*(enable_testing\s*\(|include\s*\(\s*CTest\s*\))/im;
const TESTS_OFF =
  /^\s*option\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST(?:S|ING)?)\s+"[^"]*"\s*(?:OFF\s*)?\)/gim;

/** The auditor keeps $LH_BUILD from one round to the next. Anyone else who runs the command gets a new folder. */
function commandOn(platform: Platform, part: string, options: string): string {
  const steps = (first: string, build: string) =>
    `cmake -S . -B "${first}${part}"${options} && cmake --build "${build}${part}" && cd "${build}${part}" && ctest --output-on-failure`;
  if (platform !== 'win32') return steps(`\${LH_BUILD:=$(mktemp -d)}`, '$LH_BUILD');
  // Visual Studio builds Debug by default, and ctest must be told so.
  return `${steps('$(if (!$env:LH_BUILD) { $env:LH_BUILD = Join-Path $env:TEMP (New-Guid) }; $env:LH_BUILD)', '$env:LH_BUILD')} -C Debug`;
}

function detect({ dir, top }: Place, platform: Platform): FoundCheck[] {
  const source = 'CMakeLists.txt';
  const text = read(dir, source) ?? '';
  // One with no project of its own is a part of the build above it.
  if (!TESTING.test(text) || !/^\s*project\s*\(/im.test(text)) return [];
  const options = [...text.matchAll(TESTS_OFF)].map(([, name]) => ` -D${name}=ON`).join('');
  const part = dir === top ? '' : `/${basename(dir).replace(/[^\w.-]/g, '_')}`;
  return [{ name: 'cmake', run: commandOn(platform, part, options), source }];
}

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
