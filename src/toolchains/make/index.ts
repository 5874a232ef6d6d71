import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';

export const make: Toolchain = {
  name: 'make',
  detect,
  files: { setUp: /(^|\/)(GNUm|[Mm])akefile$/ },
  programs: { launchers: ['make'] },
  wording: { noise: [/^make(\[\d+\])?: (\*\*\*|Entering|Leaving)/] },
};
