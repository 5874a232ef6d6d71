// The user's own settings for Codex's sandbox, which hold for the kit's commands too.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { managedConfigs, projectConfigs, readConfig, type Table, tableOf, userConfigs } from './config-files.ts';
import { selectsLoopback } from './session-loopback.ts';

/** The config of a session in `cwd`, the layer that wins first. Codex itself names a file that it cannot read. */
function layers(cwd: string): Table[] {
  const above = projectConfigs(cwd);
  const top = above.findIndex((file) => existsSync(join(dirname(dirname(file)), '.git')));
  const files = [...managedConfigs(), ...above.slice(0, top + 1), ...userConfigs().toReversed()];
  return files.map((file) => attempt(() => readConfig(file)) ?? {});
}

const merged = (cwd: string, part: (layer: Table) => unknown): Table =>
  Object.assign({}, ...layers(cwd).map(part).map(tableOf).toReversed());

/** The permission profile of the user's own making that sessions in `cwd` have. Codex's own begin with a colon. */
export function usersProfile(cwd: string): string | undefined {
  const choice = layers(cwd).find(
    (layer) => !selectsLoopback(layer) && (layer.default_permissions ?? layer.sandbox_mode) !== undefined,
  )?.default_permissions;
  return typeof choice === 'string' && !choice.startsWith(':') ? choice : undefined;
}

export const workspaceSettings = (cwd: string): Table => merged(cwd, (layer) => layer.sandbox_workspace_write);

/** What `shell_environment_policy.set` gives each command. */
export function commandVariables(cwd: string): Record<string, string> {
  const set = merged(cwd, (layer) => tableOf(layer.shell_environment_policy).set);
  return Object.fromEntries(Object.entries(set).map(([name, value]) => [name, String(value)]));
}
