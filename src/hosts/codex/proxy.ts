// Codex's network proxy. A command under it gets a network of its own, from which only the proxy leads out.

import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { ifPresent } from '../../system/files.ts';
import { hasProc } from '../../system/platform.ts';
import { hostProcess } from './binary.ts';

const LISTENING = '0A';

function listensOnLinux(pid: number): boolean {
  const open = new Set(
    readdirSync(`/proc/${pid}/fd`).map((fd) => ifPresent(() => readlinkSync(`/proc/${pid}/fd/${fd}`))),
  );
  const tables = [
    readFileSync(`/proc/${pid}/net/tcp`, 'utf8'),
    ifPresent(() => readFileSync(`/proc/${pid}/net/tcp6`, 'utf8')),
  ];
  return tables
    .flatMap((table) => table?.split('\n') ?? [])
    .map((row) => row.trim().split(/\s+/))
    .some((columns) => columns[3] === LISTENING && open.has(`socket:[${columns[9]}]`));
}

export const lsofShowsListener = ({ status, stdout }: { status: number | null; stdout: string }): boolean =>
  status !== 0 || stdout.includes('(LISTEN)');

function listensOnMac(pid: number): boolean {
  // All of its files are listed, since `lsof` answers a search that finds nothing as it does one that failed.
  return lsofShowsListener(
    spawnSync('/usr/sbin/lsof', ['-nP', '-p', String(pid)], { encoding: 'utf8', timeout: 10_000 }),
  );
}

/**
 * Whether the session that started this hook may be behind the proxy. Its transcript says `network: "enabled"` either
 * way, and a flag that turned the proxy on is in no file. But a Codex that runs the proxy listens on a TCP port.
 * Whatever cannot be told counts as yes.
 */
export function mayBeProxied(host = hostProcess()): boolean {
  if (!host) return true;
  try {
    return hasProc(process.platform) ? listensOnLinux(host.pid) : listensOnMac(host.pid);
  } catch {
    return true;
  }
}
