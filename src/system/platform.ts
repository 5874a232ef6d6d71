// Where the three systems differ. Each answer takes the platform, so that all three can be tested on any one.
import { win32 } from 'node:path';

export type Platform = NodeJS.Platform;

export const hasPosixShell = (platform: Platform): boolean => platform !== 'win32';

/** Whether /proc tells of processes and their sockets. */
export const hasProc = (platform: Platform): boolean => platform === 'linux';

/** Elsewhere a sandbox has no network namespace to give, and the only loopback is the machine's. */
export const hasPrivateLoopback = (platform: Platform): boolean => platform === 'linux';

/** The name on disk of a program that needs no shell to start. */
export const programFile = (platform: Platform, name: string): string => (platform === 'win32' ? `${name}.exe` : name);

/** A path or an absolute glob with forward slashes. Elsewhere a backslash is a letter of a name, or an escape. */
export const slashed = (platform: Platform, path: string): string =>
  platform === 'win32' ? path.replaceAll('\\', '/') : path;

/** Windows refuses to replace a file while anyone has it open: another hook, an editor or a virus scanner. */
export const mayBeInUse = (platform: Platform, code: string | undefined): boolean =>
  platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(code ?? '');

/** Windows keeps symbolic links for administrators, but lets anyone make a junction to a folder. */
export function linkKind(platform: Platform, isFolder: boolean): 'symlink' | 'junction' | 'copy' {
  if (platform !== 'win32') return 'symlink';
  return isFolder ? 'junction' : 'copy';
}

/** The program that ends a process and its descendants, on a system that has no process groups to signal. */
export function treeKiller(platform: Platform, { SystemRoot = 'C:\\Windows' }: NodeJS.ProcessEnv): string | undefined {
  return platform === 'win32' ? win32.join(SystemRoot, 'System32', 'taskkill.exe') : undefined;
}

/** The program that opens an address in the user's browser. */
export function opener(platform: Platform): string {
  if (platform === 'win32') return 'explorer';
  return platform === 'darwin' ? 'open' : 'xdg-open';
}

/** The command that keeps the machine from idle sleep for as long as a process lives. */
export function wakeLock(platform: Platform, pid: number): [string, string[]] | undefined {
  return platform === 'darwin' ? ['/usr/bin/caffeinate', ['-i', '-w', String(pid)]] : undefined;
}
