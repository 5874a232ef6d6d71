import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';
import { settings } from './settings.ts';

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
