// Codex's network proxy. A command under it gets a network of its own, from which only the proxy leads out.

import { spawnSync } from 'node:child_process';
import { readdirSync, readlinkSync } from 'node:fs';
import { listeners } from '../../system/bridge/bridge.ts';
import { ifPresent } from '../../system/files.ts';
import { hasProc } from '../../system/platform.ts';
import { hostProcess } from './binary.ts';

function listensOnLinux(pid: number): boolean {
  const open = new Set(
    readdirSync(`/proc/${pid}/fd`).map((fd) => ifPresent(() => readlinkSync(`/proc/${pid}/fd/${fd}`))),
  );
  return listeners(pid).some(({ inode }) => open.has(`socket:[${inode}]`));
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
