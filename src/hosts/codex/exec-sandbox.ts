// How `run` confines its Codex.
import { randomBytes } from 'node:crypto';
import { delimiter } from 'node:path';
import { addedVariables, searchPath } from '../../system/environment.ts';
import { realFolder, usersFolders } from '../../system/search-path.ts';
import { setting } from './exec-roles.ts';
import { otherHostRules, temporaryRules } from './sandbox.ts';
import { LOOPBACK_PROFILE, loopbackObstacle, loopbackProfile } from './session-loopback.ts';
import { commandVariables, usersProfile, workspaceReach } from './settings.ts';

/** Selects a profile that extends `base`. A config could add to a name that it knew. */
function profile(base: string, rules: string[], network = false): string[] {
  const name = `lh_${randomBytes(6).toString('hex')}`;
  const table = `{extends=${JSON.stringify(base)},filesystem={${rules}}${network ? ',network={enabled=true}' : ''}}`;
  return ['-c', `permissions.${name}=${table}`, ...setting('default_permissions', name)];
}

/**
 * The user's profile, that of `init --loopback`, or else what `workspace-write` is for this user. `--sandbox` would
 * throw any profile away, with all that it denies. Only in a `trusted` project may settings open anything.
 */
export function permissionFlags(cwd: string, trusted: boolean): string[] {
  const rules = otherHostRules(cwd);
  const own = usersProfile(cwd);
  if (own) return profile(own, rules);
  if (loopbackProfile(cwd) && !loopbackObstacle(cwd)) {
    // Without the proxy, the profile's network is open.
    return [...profile(LOOPBACK_PROFILE, rules), ...setting('features.network_proxy.enabled', true)];
  }
  const { network = false, writable = [] } = trusted ? workspaceReach(cwd) : {};
  const opened = writable.map((path) => `${JSON.stringify(path)}="write"`);
  return profile(':workspace', [...temporaryRules(cwd), ...opened, ...rules], network);
}

/** Codex itself has the guarded PATH. This is the user's, if its commands would otherwise lack a folder of it. */
export function lostPath(cwd: string): string | undefined {
  const kept = process.env.PATH?.split(delimiter) ?? [];
  const hasLost = usersFolders().some((folder) => !kept.includes(realFolder(folder) ?? kept[0] ?? ''));
  return hasLost && commandVariables(cwd).PATH === undefined ? searchPath().PATH : undefined;
}

/** Gives Codex's commands these variables, the user's PATH, and what a worktree needs. */
export function variableFlags(cwd: string, more: Record<string, string>): string[] {
  const PATH = lostPath(cwd);
  return Object.entries({ ...(PATH && { PATH }), ...addedVariables(), ...more }).flatMap(([name, value]) =>
    setting(`shell_environment_policy.set.${name}`, value),
  );
}
