import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { codexProgram } from './binary.ts';
import { latestTurn } from './transcript.ts';

/** Turns a program's argv into the argv that runs it confined. */
export type Sandbox = (argv: readonly string[]) => string[];

type Permissions = Record<string, unknown>;

function confine(permissions: Permissions, cwd: string, network: boolean): Sandbox {
  const opened = network && 'network' in permissions ? { ...permissions, network: 'enabled' } : permissions;
  const state = JSON.stringify({ permissionProfile: opened, sandboxCwd: pathToFileURL(cwd).href });
  return (argv) => [codexProgram(), 'sandbox', '--sandbox-state-json', state, '--', ...argv];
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
