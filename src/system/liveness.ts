import { readFileSync } from 'node:fs';
import { codeOf } from './errors.ts';

/** A process id, and where the system tells it the start time, which sets it apart from a later use of that id. */
export interface ProcessId {
  pid: number;
  started?: string;
}

function kernelRecord(pid: number): { state?: string; started?: string } {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { state: fields[0], started: fields[19] };
  } catch {
    return {};
  }
}

export function identify(pid: number): ProcessId {
  return { pid, started: kernelRecord(pid).started };
}

/** Whether the process exists; with a negative id, the process group. */
export function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export function isAlive({ pid, started }: ProcessId): boolean {
  const record = kernelRecord(pid);
  return exists(pid) && record.state !== 'Z' && record.started === started;
}

/** Ends this process, and with it all that it supervises, when its parent dies. A killed Codex ends none of its hooks. */
export function leaveWithParent(): void {
  const parent = process.ppid;
  setInterval(() => (process.ppid === parent && exists(parent)) || process.exit(1), 200).unref();
}
