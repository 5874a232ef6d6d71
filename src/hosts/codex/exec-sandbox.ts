// How `run` confines its Codex.
import { randomBytes } from 'node:crypto';
import { delimiter } from 'node:path';
import { ADDED_VARIABLES, addedVariables, searchPath } from '../../system/environment.ts';
import { realFolder, USERS_PATH, usersFolders } from '../../system/search-path.ts';
import { SERVER } from './entries.ts';
import { setting } from './exec-roles.ts';
import { temporaryRules } from './sandbox.ts';
import { LOOPBACK_PROFILE, loopbackObstacle, loopbackProfile } from './session-loopback.ts';
import { commandVariables, usersProfile } from './settings.ts';

/** Selects the profile `base`, or one that extends it with these rules. A config could add to a name that it knew. */
function profile(base: string, rules: string[]): string[] {
  if (rules.length === 0) return setting('default_permissions', base);
  const name = `lh_${randomBytes(6).toString('hex')}`;
  const table = `{extends=${JSON.stringify(base)},filesystem={${rules}}}`;
  return ['-c', `permissions.${name}=${table}`, ...setting('default_permissions', name)];
}

/** `--sandbox` throws any profile away: the user's, with all that it denies, or that of `init --loopback`. */
function permissions(cwd: string, rules: string[]): string[] {
  const own = usersProfile(cwd);
  if (own) return profile(own, rules);
  if (!loopbackProfile(cwd) || loopbackObstacle(cwd)) {
    return rules.length > 0
      ? profile(':workspace', [...temporaryRules(cwd), ...rules])
      : ['--sandbox', 'workspace-write'];
  }
  // Without the proxy, the profile's network is open.
  return [...profile(LOOPBACK_PROFILE, rules), '-c', 'features.network_proxy.enabled=true'];
}

/** Codex itself has the guarded PATH. Its agents' commands, and the checks that follow an edit, get the user's. */
function usersPath(cwd: string): string[] {
  const kept = process.env.PATH?.split(delimiter) ?? [];
  const hasLost = usersFolders().some((folder) => !kept.includes(realFolder(folder) ?? kept[0] ?? ''));
  if (!hasLost || commandVariables(cwd).PATH !== undefined) return [];
  const { PATH } = searchPath();
  return [
    ...setting('shell_environment_policy.set.PATH', PATH),
    ...setting(`mcp_servers.${SERVER.name}.env.${USERS_PATH}`, PATH),
  ];
}

function variables(): string[] {
  const added = Object.entries(addedVariables());
  if (added.length === 0) return [];
  return [
    ...added.flatMap(([name, value]) => setting(`shell_environment_policy.set.${name}`, value)),
    ...setting(`mcp_servers.${SERVER.name}.env.${ADDED_VARIABLES}`, JSON.stringify(addedVariables())),
  ];
}

export const confinementOf = (cwd: string, rules: string[] = []): string[] => [
  ...permissions(cwd, rules),
  ...usersPath(cwd),
  ...variables(),
];
