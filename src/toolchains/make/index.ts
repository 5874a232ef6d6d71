import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';
import { settings } from './settings.ts';

export const make: Toolchain = {
  name: 'make',
  detect,
  files: { setUp: /(^|\/)(GNUm|[Mm])akefile$/ },
  settings,
  programs: { launchers: ['make'] },
  wording: { noise: [/^make(\[\d+\])?: (\*\*\*|Entering|Leaving)/] },
};
