import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { otherHosts, parseAddress } from '../../system/bridge/address.ts';
import { configureCommands } from '../../system/environment.ts';
import { isWithin } from '../../system/paths.ts';
import type { Platform } from '../../system/platform.ts';
import { hasPrivateLoopback } from '../../system/platform.ts';
import { CLAUDE_LAYOUT } from '../layout.ts';
import type { Reach, Sandbox } from '../sandbox.ts';
import { bridged } from '../sandbox.ts';
import { codexProgram } from './binary.ts';
import { closedProxy, PROXY_VARIABLES } from './loopback.ts';
import { mayBeProxied } from './proxy.ts';
import { loopbackProfile } from './session-loopback.ts';
import { commandVariables, usersProfile, workspaceSettings } from './settings.ts';
import { latestTurn } from './transcript.ts';

/** Otherwise a proxy in the config would take over, with all that its lists allow. */
const NO_PROXY = ['-c', 'features.network_proxy=false'];

/** The flags of `codex sandbox` for one set of file permissions, with each kind of network. */
type Permissions = (network: 'none' | 'open' | 'proxied', readOnly: string[]) => string[];

/** A profile of the same name in any config would be merged into this one. */
function newProfile(base: string, network: boolean, files: string[] = []): { name: string; flags: string[] } {
  const name = `lh_${randomBytes(6).toString('hex')}`;
  const profile = `{extends=${JSON.stringify(base)},network={enabled=${network}},filesystem={${files}}}`;
  return { name, flags: ['-c', `permissions.${name}=${profile}`, '-c', `default_permissions="${name}"`] };
}

interface Rule {
  path: { type?: string; path?: string };
  access: string;
}

/** Only a folder that could be written gets a rule, since one would also open a folder that may not be read. */
function withReadOnly(profile: Record<string, unknown>, folders: string[]): Record<string, unknown> {
  const files = profile.file_system as { entries?: Rule[] } | undefined;
  const rules = files?.entries;
  if (!rules) return profile;
  const nearestFirst = rules.toSorted((one, other) => (other.path.path?.length ?? 0) - (one.path.path?.length ?? 0));
  const added = folders
    .filter((folder) => nearestFirst.find(({ path }) => path.path && isWithin(path.path, folder))?.access === 'write')
    .map((path) => ({ path: { type: 'path', path }, access: 'read' }));
  const isClosed = ({ path, access }: Rule) =>
    access === 'write' && folders.some((folder) => path.path && isWithin(folder, path.path));
  const kept = rules.map((rule) => (isClosed(rule) ? { ...rule, access: 'read' } : rule));
  return { ...profile, file_system: { ...files, entries: [...kept, ...added] } };
}

/** Under the proxy the state keeps the network restricted, so a Codex that ignored the flags would give none at all. */
function replayed(profile: Record<string, unknown>, cwd: string): Permissions {
  return (network, readOnly) => {
    const access = 'network' in profile && { network: network === 'open' ? 'enabled' : 'restricted' };
    const state = {
      permissionProfile: { ...withReadOnly(profile, readOnly), ...access },
      sandboxCwd: pathToFileURL(cwd).href,
    };
    const proxied = network === 'proxied' ? newProfile(':read-only', true).flags : [];
    return [...proxied, '--sandbox-state-json', JSON.stringify(state)];
  };
}

/** What the user has taken out of `workspace-write`, as a profile's rules. */
export function temporaryRules(cwd: string): string[] {
  const { exclude_slash_tmp, exclude_tmpdir_env_var } = workspaceSettings(cwd);
  return [exclude_slash_tmp ? '":slash_tmp"="read"' : [], exclude_tmpdir_env_var ? '":tmpdir"="read"' : []].flat();
}

/**
 * Codex guards its own folder, but not what decides what another host runs outside its sandbox. The names are relative,
 * because Codex refuses an absolute path that has a glob's signs in it.
 */
export function otherHostRules(cwd: string, alsoReadOnly: string[] = []): string[] {
  const others = alsoReadOnly.flatMap((path) => {
    if (isWithin(path, cwd)) return '.';
    return isWithin(cwd, path) ? relative(cwd, path).split(sep).join('/') : [];
  });
  const names = [CLAUDE_LAYOUT.folder, CLAUDE_LAYOUT.servers, ...others.filter((name) => !/[*?[\]]/.test(name))].filter(
    (name) => existsSync(join(cwd, name)),
  );
  return names.length > 0 ? [`":workspace_roots"={${names.map((name) => `${JSON.stringify(name)}="read"`)}}`] : [];
}

/** Codex resolves these itself, so that all which the user or an administrator has denied stays denied. */
function configured(cwd: string, writable: string[]): Permissions {
  const own = usersProfile(cwd);
  const opened = writable.map((path) => `${JSON.stringify(path)}="write"`);
  const rules = [...(own ? [] : temporaryRules(cwd)), ...opened];
  return (network, readOnly) => {
    // Over a profile of the user's, a rule for reading could open what that one denies.
    const files = [...rules, ...otherHostRules(cwd, own ? [] : readOnly)];
    const { name, flags } = newProfile(own ?? ':workspace', network !== 'none', files);
    return [...flags, '-P', name, '--include-managed-config', '-C', cwd];
  };
}

const startedWith =
  (flags: string[], permissions: Permissions, network: Parameters<Permissions>[0]): Sandbox =>
  (argv, readOnly = []) => [codexProgram(), 'sandbox', ...flags, ...permissions(network, readOnly), '--', ...argv];

/** Under Codex's proxy, which on Linux lets nothing through: there the command has a private loopback and the bridge. */
function withoutNetwork(permissions: Permissions, cwd: string, reach: Reach, platform: Platform): Sandbox {
  const fallback = startedWith(NO_PROXY, permissions, 'none');
  const isPrivate = hasPrivateLoopback(platform);
  const shared = platform === 'darwin' ? reach : undefined;
  const domains = otherHosts(shared?.hosts ?? []).flatMap((rule) => parseAddress(rule)?.name ?? []);
  if (!isPrivate && !shared?.loopback && domains.length === 0) return fallback;
  const sandbox: Sandbox = (argv, readOnly) => {
    const proxy = closedProxy(cwd, domains, shared?.loopback);
    if (!proxy) return fallback(argv, readOnly);
    const unproxied = domains.length > 0 ? [] : ['env', ...PROXY_VARIABLES.flatMap((name) => ['-u', name])];
    const start = startedWith(['-c', `features.network_proxy=${proxy}`], permissions, 'proxied');
    return start([...unproxied, ...argv], readOnly);
  };
  return bridged(Object.assign(sandbox, { fallback, isPrivate }), reach.hosts);
}

/** `isOpen`: the session has the network, whatever the user has let checks reach. */
function confine(
  permissions: Permissions,
  cwd: string,
  reach: Reach,
  { isOpen = false, platform = process.platform },
): Sandbox {
  configureCommands(commandVariables(cwd));
  if (!reach.network && !isOpen) return withoutNetwork(permissions, cwd, reach, platform);
  // A proxy of the user's own goes on limiting what `network = true` opens. The kit's would leave nothing of it.
  return startedWith(reach.network && !loopbackProfile(cwd) ? [] : NO_PROXY, permissions, 'open');
}

/** For checks that run outside any session: the user's permission profile, or else Codex's `workspace-write`. */
export const workspaceSandbox = (cwd: string, reach: Reach, platform = process.platform): Sandbox =>
  confine(configured(cwd, reach.writable ?? []), cwd, reach, { platform });

/**
 * The session's own permissions. An ephemeral session keeps no transcript to read them from; there the manager has
 * written a contract into `cwd`, so the workspace profile is the least that it has.
 */
export function sessionSandbox(transcript: string | null, cwd: string, reach: Reach): Sandbox {
  if (transcript === null) return workspaceSandbox(cwd, reach);
  const turn = latestTurn(transcript);
  if (!turn?.permissions) throw new Error("the session's permissions are not in its transcript, so no check may run");
  const { permissions, cwd: folder } = turn;
  const isOpen =
    permissions.type !== 'managed' || (permissions.network === 'enabled' && !reach.network && !mayBeProxied());
  return confine(replayed(permissions, folder), folder, reach, { isOpen });
}
