import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';

/** Desktop programs, in any language, under `xvfb-run`. */
export const xvfb: Toolchain = {
  name: 'xvfb',
  probe: { standIns: standInsFor('xvfb-run') },
};
