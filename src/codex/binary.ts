import { realpathSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { ifPresent } from '../system/files.ts';
import { exists, identify, type ProcessId } from '../system/liveness.ts';

/**
 * The program that is Codex. Inside a hook that is the very binary which runs the session: it puts a folder of links
 * to itself on the PATH, where `codex` may be another version, or missing as under an editor's extension.
 */
export function codexProgram(): string {
  const links = (process.env.PATH ?? '').split(delimiter).find((dir) => basename(dir).startsWith('codex-arg0'));
  return (links && ifPresent(() => realpathSync(join(links, 'apply_patch')))) || 'codex';
}

/**
 * The Codex process that started this command hook, or null where that cannot be known. Codex starts each hook's shell
 * as a process group's leader, so if we lead the group the shell has become us, and our parent is Codex.
 */
export function hostProcess(): ProcessId | null {
  return process.platform !== 'win32' && exists(-process.pid) ? identify(process.ppid) : null;
}
