import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';

export const bun: Toolchain = {
  name: 'bun',
  detect,
  files: { setUp: /(^|\/)(bunfig\.toml|bun\.lockb)$/ },
  probe: { standIns: standInsFor('bun') },
};
