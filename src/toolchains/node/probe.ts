import { join } from 'node:path';
import { quote } from '../../system/shell.ts';
import { joined } from '../probes/variables.ts';
import type { Probe } from '../toolchain.ts';

const preloadOption = (folder: string): string => `--require ${JSON.stringify(join(folder, 'preload.cjs'))}`;

export const probe: Probe = {
  // For a script that sets NODE_OPTIONS itself, as jest with ES modules must.
  standIns(folder) {
    const preload = quote(preloadOption(folder));
    const restore = `case "$NODE_OPTIONS" in *${preload}*) ;; *) export NODE_OPTIONS=${preload}" $NODE_OPTIONS" ;; esac`;
    return { node: `${restore}\nexec ${quote(process.execPath)} "$@"` };
  },
  env: (folder, { NODE_OPTIONS }) => ({ NODE_OPTIONS: joined(' ', preloadOption(folder), NODE_OPTIONS) }),
};
