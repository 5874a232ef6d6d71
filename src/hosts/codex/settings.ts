// The user's own settings for Codex's sandbox, which hold for the kit's commands too.

import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { attempt } from '../../system/errors.ts';
import type { Table } from '../../system/table.ts';
import { tableOf } from '../../system/table.ts';
import type { Reach } from '../sandbox.ts';
import { configIn, managedConfigs, projectConfigs, REQUIREMENTS, readConfig, userConfigs } from './config-files.ts';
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

/** The layer that decides the sandbox of sessions in `cwd`. */
const sandboxLayer = (cwd: string): Table | undefined =>
  layers(cwd).find(
    (layer) => !selectsLoopback(layer) && (layer.default_permissions ?? layer.sandbox_mode) !== undefined,
  );

/** The permission profile of the user's own making that sessions in `cwd` have. Codex's own begin with a colon. */
export function usersProfile(cwd: string): string | undefined {
  const choice = sandboxLayer(cwd)?.default_permissions;
  return typeof choice === 'string' && !choice.startsWith(':') ? choice : undefined;
}

export const FULL_ACCESS = 'danger-full-access';

/** Only the user's own config can say so: a project's may have come with a clone. */
export function hasFullAccess(cwd: string): boolean {
  const isFull = (layer: Table = {}) => (layer.default_permissions ?? `:${layer.sandbox_mode}`) === `:${FULL_ACCESS}`;
  return isFull(sandboxLayer(cwd)) && userConfigs().map(configIn).some(isFull);
}

export const workspaceSettings = (cwd: string): Table => merged(cwd, (layer) => layer.sandbox_workspace_write);

/** What `shell_environment_policy.set` gives each command. */
export function commandVariables(cwd: string): Record<string, string> {
  const set = merged(cwd, (layer) => tableOf(layer.shell_environment_policy).set);
  return Object.fromEntries(Object.entries(set).map(([name, value]) => [name, String(value)]));
}

/** What the user has added to `workspace-write`. A profile's rule cannot hold a relative path. */
export function workspaceReach(cwd: string): Reach {
  const { network_access, writable_roots = [] } = workspaceSettings(cwd);
  const roots = [writable_roots].flat().map(String);
  return { network: network_access === true, writable: roots.filter((path) => isAbsolute(path) || /^~\//.test(path)) };
}

function profileHasNetwork(cwd: string, name: string, seen: string[] = []): boolean {
  const profileIn = (layer: Table) => tableOf(tableOf(layer.permissions)[name]);
  const { enabled } = merged(cwd, (layer) => profileIn(layer).network);
  const base = merged(cwd, profileIn).extends;
  if (enabled !== undefined || typeof base !== 'string' || seen.includes(base)) return enabled === true;
  return profileHasNetwork(cwd, base, [...seen, name]);
}

/** What the user's settings open to the commands of `run`'s Codex. A network behind Codex's proxy is not an open one. */
export function usersReach(cwd: string): Reach {
  const own = usersProfile(cwd);
  const reach = own ? { network: profileHasNetwork(cwd, own) } : workspaceReach(cwd);
  const mayBeProxied =
    layers(cwd).some((layer) => tableOf(layer.features).network_proxy) ||
    attempt(() => readConfig(REQUIREMENTS).experimental_network ?? false) !== false;
  return { ...reach, network: reach.network && !mayBeProxied };
}
