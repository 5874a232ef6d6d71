import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { awake } from './clock.ts';
import { codeOf, InputError } from './errors.ts';
import { ifPresent, temporaryName } from './files.ts';
import { identify, isAlive } from './liveness.ts';

// Hooks are killed as a matter of course, and Codex gives some of them three seconds, so a lock cannot wait for a
// heartbeat to lapse. A lock is a folder with one entry, which names its holder. Removing a dead holder's entry by
// that name cannot remove a later holder's, however many waiters do it at once.

const POLL_MS = 15;
/** How long a holder is believed whose process cannot be told from a later one, or is on another machine. */
const UNSURE_MS = 600_000;
/** A holder on this machine may only have slept for that long, so it gets this much more to finish in. */
const WAKING_MS = 20_000;
const HOST = createHash('sha256').update(hostname()).digest('hex').slice(0, 8);

/** Runs `work` while nothing else holds `path`. A killed holder's lock is taken over at once. */
export async function withLock<T>(path: string, work: () => T | Promise<T>, patienceMs = 30_000): Promise<T> {
  const lock = `${path}.lock`;
  const began = awake.now();
  const { pid, started = '' } = identify(process.pid);
  for (;;) {
    const name = [pid, started, HOST, Date.now(), randomBytes(4).toString('hex')].join('_');
    const holder = liveHolder(lock, Math.min(awake.now() - began, awake.sinceSleep()));
    if (holder === undefined && take(lock, name)) {
      try {
        return await work();
      } finally {
        release(lock, [name]);
      }
    }
    if (awake.now() - began >= patienceMs) {
      const who = `Process ${holder?.split('_')[0] ?? 'unknown'}`;
      throw new InputError(`${who} still holds ${lock}. Wait for it or end it; if it is gone, remove that folder.`);
    }
    await sleep(POLL_MS);
  }
}

/** Clears the lock if its holder is dead. */
function liveHolder(lock: string, watchedMs: number): string | undefined {
  const names = ifPresent(() => readdirSync(lock));
  const holder = names?.find((name) => lives(name, watchedMs));
  if (names && holder === undefined) release(lock, names);
  return holder;
}

function lives(name: string, watchedMs: number): boolean {
  const [pid, started, host, since] = name.split('_');
  const isRecent = Date.now() - Number(since) < UNSURE_MS;
  if (host !== HOST) return isRecent;
  const isBelieved = Boolean(started) || isRecent || watchedMs < WAKING_MS;
  return isBelieved && isAlive({ pid: Number(pid), started: started || undefined });
}

/** A folder cannot be renamed over one that has an entry. Windows says so with EPERM. */
const IN_USE = ['ENOTEMPTY', 'EEXIST', 'EPERM'];

function take(lock: string, name: string): boolean {
  const draft = temporaryName(lock);
  mkdirSync(join(draft, name), { recursive: true });
  try {
    renameSync(draft, lock);
    return true;
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (IN_USE.includes(codeOf(error) ?? '')) return false;
    throw error;
  }
}

function release(lock: string, names: string[]): void {
  for (const name of names) ifPresent(() => rmSync(join(lock, name), { recursive: true, force: true }));
  try {
    ifPresent(() => rmdirSync(lock));
  } catch (error) {
    if (!IN_USE.includes(codeOf(error) ?? '')) throw error;
  }
}
