import { hasTestScript, UNFIT } from '../node/detect.ts';
import { type FoundCheck, filesBelow, firstIn, type Place, read } from '../place.ts';
import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { settings } from './settings.ts';
import { taskIn } from './task.ts';

function detect(place: Place): FoundCheck[] {
  const source = firstIn(place.dir, 'deno.json', 'deno.jsonc');
  // A package may have a deno.json only to be published, and its script runs the same tests.
  if (!source || hasTestScript(place)) return [];
  const task = taskIn(read(place.dir, source) ?? '', 'test');
  if (task && !UNFIT.test(task)) return [{ name: 'deno', run: 'deno task test', source }];
  const hasTests = filesBelow(place.dir, /(^|[._])test\.m?[jt]sx?$/, 4).length > 0;
  return hasTests ? [{ name: 'deno', run: 'deno test --allow-all', source }] : [];
}

export const deno: Toolchain = {
  name: 'deno',
  detect,
  files: { setUp: /(^|\/)deno\.jsonc?$/ },
  env: () => ({ DENO_NO_UPDATE_CHECK: '1' }),
  probe: { standIns: standInsFor('deno') },
  settings,
  wording: { earlyExit: [/^note .* called `Deno\.exit\(\d+\)` from outside any test/m] },
  programs: { launchers: ['deno', 'task'] },
};
