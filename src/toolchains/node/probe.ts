import { join } from 'node:path';
import { quote } from '../../system/shell-text/quote.ts';
import { isInstalled } from '../probes/stand-ins.ts';
import { joined } from '../probes/variables.ts';
import type { Probe } from '../toolchain.ts';

const preloadOption = (folder: string): string => `--require ${JSON.stringify(join(folder, 'preload.cjs'))}`;

/**
 * Starts the next `node` on the PATH with the preload. That may be a version manager's shim, which looks on the PATH again
 * and comes back here. So LH_PROBE_TRIED lists the folders that were tried, until the preload removes it.
 */
const standIn = (preload: string, entry: string): string => `
case "$NODE_OPTIONS" in *${preload}*) ;; *) export NODE_OPTIONS=${preload}"\${NODE_OPTIONS:+ $NODE_OPTIONS}" ;; esac
set -f; IFS=:
for lh_folder in \${PATH#*${entry}:}; do
  case :${entry}:$LH_PROBE_TRIED: in *:"\${lh_folder:=.}":*) continue ;; esac
  [ -f "$lh_folder/node" ] && [ -x "$lh_folder/node" ] || continue
  export LH_PROBE_TRIED="$LH_PROBE_TRIED:$lh_folder"
  exec "$lh_folder/node" "$@"
done
echo 'node: command not found' >&2
exit 127`;

export const probe: Probe = {
  // For a script that clears the environment, or sets NODE_OPTIONS itself, as Jest with ES modules must.
  runnerStandIns(folder, entry): Record<string, string> {
    return isInstalled('node') ? { node: standIn(quote(preloadOption(folder)), quote(entry)) } : {};
  },
  env: (folder, { NODE_OPTIONS }) => ({ NODE_OPTIONS: joined(' ', preloadOption(folder), NODE_OPTIONS) }),
};
