import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Sandbox } from '../sandbox.ts';
import { codexProgram } from './binary.ts';
import { loopbackFlags, PROXY_VARIABLES } from './loopback.ts';
import { mayBeProxied } from './proxy.ts';
import { loopbackProfile } from './session-loopback.ts';
import { latestTurn } from './transcript.ts';

/** Otherwise a proxy in the config would take over, with all that its lists allow. */
const NO_PROXY = ['-c', 'features.network_proxy=false'];

type Permissions = Record<string, unknown>;

function sandboxCommand(permissions: Permissions, cwd: string, flags: string[]): string[] {
  const state = JSON.stringify({ permissionProfile: permissions, sandboxCwd: pathToFileURL(cwd).href });
  return [codexProgram(), 'sandbox', ...flags, '--sandbox-state-json', state, '--'];
}

/** The state keeps the network restricted, so a Codex that ignored the flags would give no network at all. */
function withPrivateLoopback(permissions: Permissions, cwd: string): Sandbox {
  const restricted = { ...permissions, network: 'restricted' };
  const fallback: Sandbox = (argv) => [...sandboxCommand(restricted, cwd, NO_PROXY), ...argv];
  const sandbox: Sandbox = (argv) => {
    const flags = loopbackFlags(cwd);
    const unproxied = ['env', ...PROXY_VARIABLES.flatMap((name) => ['-u', name])];
    return flags ? [...sandboxCommand(restricted, cwd, flags), ...unproxied, ...argv] : fallback(argv);
  };
  return Object.assign(sandbox, { fallback });
}

function confine(permissions: Permissions, cwd: string, network: boolean): Sandbox {
  const isManaged = permissions.type === 'managed';
  if (isManaged && !network && (permissions.network !== 'enabled' || mayBeProxied())) {
    return withPrivateLoopback(permissions, cwd);
  }
  const opened = network && 'network' in permissions ? { ...permissions, network: 'enabled' } : permissions;
  // A proxy of the user's own goes on limiting what `network = true` opens. The kit's would leave nothing of it.
  const flags = network && !loopbackProfile(cwd) ? [] : NO_PROXY;
  return (argv) => [...sandboxCommand(opened, cwd, flags), ...argv];
}

/** Codex's `workspace-write`, for checks that run outside any session. */
export function workspaceSandbox(cwd: string, network: boolean): Sandbox {
  const special = (kind: string, access: string) => ({ path: { type: 'special', value: { kind } }, access });
  const entries = [
    special('root', 'read'),
    { path: { type: 'path', path: cwd }, access: 'write' },
    special('slash_tmp', 'write'),
    special('tmpdir', 'write'),
    ...['.git', '.agents', '.codex', '.aws'].map((name) => ({
      path: { type: 'path', path: join(cwd, name) },
      access: 'read',
      missing_path_behavior: 'skip',
    })),
  ];
  return confine(
    { type: 'managed', file_system: { type: 'restricted', entries }, network: 'restricted' },
    cwd,
    network,
  );
}

/**
 * The session's own permissions. An ephemeral session keeps no transcript to read them from; there the manager has
 * written a contract into `cwd`, so the workspace profile is the least that it has.
 */
export function sessionSandbox(transcript: string | null, cwd: string, network: boolean): Sandbox {
  if (transcript === null) return workspaceSandbox(cwd, network);
  const turn = latestTurn(transcript);
  if (!turn?.permissions) throw new Error("the session's permissions are not in its transcript, so no check may run");
  return confine(turn.permissions, turn.cwd, network);
}
