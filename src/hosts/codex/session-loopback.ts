// The private loopback for a whole session, and so for its executors: a permission profile in the project's config.

import { isDeepStrictEqual } from 'node:util';
import { hasPrivateLoopback } from '../../system/platform.ts';
import type { Table } from '../../system/table.ts';
import { tableOf } from '../../system/table.ts';
import { configIn, managedConfigs, namedConfigs, projectConfigs, userConfigs } from './config-files.ts';

export const LOOPBACK_PROFILE = 'lh_loopback';

export const selectsLoopback = (config: Table): boolean => config.default_permissions === LOOPBACK_PROFILE;

/** Whether the proxy is on and has no other setting. */
export const hasOurProxy = (config: Table): boolean =>
  isDeepStrictEqual({ ...tableOf(tableOf(config.features).network_proxy) }, { enabled: true });

/** The profile that `init --loopback` wrote, if it is what a project's config selects in `cwd`. */
export function loopbackProfile(cwd: string): Table | undefined {
  const config = projectConfigs(cwd)
    .map(configIn)
    .find(({ default_permissions }) => default_permissions !== undefined);
  return config && selectsLoopback(config) ? tableOf(tableOf(config.permissions)[LOOPBACK_PROFILE]) : undefined;
}

/** The first of a config's keys that is a sandbox setting of the user's. */
function rivalIn(config: Table): string | undefined {
  const ours = selectsLoopback(config);
  const settings = {
    sandbox_mode: config.sandbox_mode,
    sandbox_workspace_write: config.sandbox_workspace_write,
    default_permissions: ours ? undefined : config.default_permissions,
    [`permissions.${LOOPBACK_PROFILE}`]: ours ? undefined : tableOf(config.permissions)[LOOPBACK_PROFILE],
    'features.network_proxy': ours ? undefined : tableOf(config.features).network_proxy,
  };
  return Object.entries(settings).find(([, value]) => value !== undefined)?.[0];
}

/** Why sessions in `cwd` should not have the profile. A project's config wins over the user's own, and over `-p`. */
export function loopbackObstacle(cwd: string): string | undefined {
  if (!hasPrivateLoopback(process.platform))
    return "only on Linux can Codex's sandbox keep a loopback apart from the host's";
  for (const file of [...projectConfigs(cwd), ...userConfigs(), ...namedConfigs(), ...managedConfigs()]) {
    const key = rivalIn(configIn(file));
    if (key) return `${file} sets \`${key}\`, which the loopback's profile overrides`;
  }
  return undefined;
}
