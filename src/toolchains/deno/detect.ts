import { hasTestScript, UNFIT } from '../node/detect.ts';
import { type FoundCheck, filesBelow, firstIn, type Place, read } from '../place.ts';
import { taskIn } from './task.ts';

export function detect(place: Place): FoundCheck[] {
  const source = firstIn(place.dir, 'deno.json', 'deno.jsonc');
  // A package may have a deno.json only to be published, and its script runs the same tests.
  if (!source || hasTestScript(place)) return [];
  const task = taskIn(read(place.dir, source) ?? '', 'test');
  if (task && !UNFIT.test(task)) return [{ name: 'deno', run: 'deno task test', source }];
  const hasTests = filesBelow(place.dir, /(^|[._])test\.m?[jt]sx?$/, 4).length > 0;
  return hasTests ? [{ name: 'deno', run: 'deno test --allow-all', source }] : [];
}
