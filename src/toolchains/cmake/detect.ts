import { basename } from 'node:path';
import { type FoundCheck, type Place, read } from '../place.ts';

const TESTING = /^\s*(enable_testing\s*\(|include\s*\(\s*CTest\s*\))/im;
const TESTS_OFF =
  /^\s*option\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST(?:S|ING)?)\s+"[^"]*"\s*(?:OFF\s*)?\)/gim;

export function detect({ dir, top }: Place): FoundCheck[] {
  const source = 'CMakeLists.txt';
  const text = read(dir, source) ?? '';
  // One with no project of its own is a part of the build above it.
  if (!TESTING.test(text) || !/^\s*project\s*\(/im.test(text)) return [];
  const options = [...text.matchAll(TESTS_OFF)].map(([, name]) => ` -D${name}=ON`).join('');
  const part = dir === top ? '' : `/${basename(dir).replace(/[^\w.-]/g, '_')}`;
  // The auditor keeps $LH_BUILD from one round to the next. Anyone else who runs the command gets a new folder.
  const steps = [
    `cmake -S . -B "\${LH_BUILD:=$(mktemp -d)}${part}"${options}`,
    `cmake --build "$LH_BUILD${part}"`,
    `cd "$LH_BUILD${part}"`,
    'ctest --output-on-failure',
  ];
  return [{ name: 'cmake', run: steps.join(' && '), source }];
}
