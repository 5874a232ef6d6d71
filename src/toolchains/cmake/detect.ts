import { basename } from 'node:path';
import type { Platform } from '../../system/platform.ts';
import { type FoundCheck, type Place, read } from '../place.ts';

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

export function detect({ dir, top }: Place, platform: Platform): FoundCheck[] {
  const source = 'CMakeLists.txt';
  const text = read(dir, source) ?? '';
  // One with no project of its own is a part of the build above it.
  if (!TESTING.test(text) || !/^\s*project\s*\(/im.test(text)) return [];
  const options = [...text.matchAll(TESTS_OFF)].map(([, name]) => ` -D${name}=ON`).join('');
  const part = dir === top ? '' : `/${basename(dir).replace(/[^\w.-]/g, '_')}`;
  return [{ name: 'cmake', run: commandOn(platform, part, options), source }];
}
