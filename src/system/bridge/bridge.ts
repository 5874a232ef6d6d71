// Lets a command that has only a private loopback reach chosen ports of the host's, and chosen other hosts. Codex's
// own proxy ignores the port in a rule, and bubblewrap has none.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BRIDGE_INSIDE, BRIDGE_OUTSIDE } from '../compiled.js';
import { ifPresent } from '../files.ts';
import type { Bridging } from './ends.ts';

/** A command in a sandbox can listen on no lower one, and so nor can the bridge. */
export const LOWEST_PORT = 1024;

/** The argv that runs `argv` in the sandbox that `confine` starts, with a bridge. */
export function withBridge(
  how: Omit<Bridging, 'folder'>,
  confine: (argv: string[]) => string[],
  argv: readonly string[],
): string[] {
  const folder = join(tmpdir(), `lh-bridge-${randomBytes(6).toString('hex')}`);
  const end = (script: string) => [process.execPath, '-e', script, '--', JSON.stringify({ ...how, folder })];
  return [...end(BRIDGE_OUTSIDE), ...confine([...end(BRIDGE_INSIDE), ...argv])];
}

/** The TCP sockets that listen in a process's network, on Linux. */
export function listeners(pid: number | 'self' = 'self'): { port: number; inode: string }[] {
  const LISTENING = '0A';
  const tables = [
    readFileSync(`/proc/${pid}/net/tcp`, 'utf8'),
    ifPresent(() => readFileSync(`/proc/${pid}/net/tcp6`, 'utf8')),
  ];
  return tables
    .flatMap((table) => table?.split('\n') ?? [])
    .map((row) => row.trim().split(/\s+/))
    .filter((columns) => columns[3] === LISTENING)
    .map((columns) => ({ port: Number.parseInt(columns[1]?.split(':')[1] ?? '', 16), inode: columns[9] ?? '' }));
}
