import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { prepareForSecrets } from '../git/dotenv.ts';
import { AGENT_GRACE_MS, idFileIn } from '../hosts/agents/headless.ts';
import { clearLeftovers } from '../hosts/agents/leftovers.ts';
import type { Project } from '../project/project.ts';
import { leaseFile, runnerFolder } from '../project/runner-files.ts';
import { awake } from '../system/clock.ts';
import { attempt, InputError } from '../system/errors.ts';
import { ifPresent, writeAtomic } from '../system/files.ts';
import { identify, isAlive, type ProcessId } from '../system/liveness.ts';
import { withLock } from '../system/lock.ts';
import { advice } from '../system/self.ts';
import { readStored } from '../system/stored-json.ts';

const POLL_MS = 200;
const HEARTBEAT_LAPSE_MS = 120_000;

/** How long a runner has to obey `stop`. It covers an agent's own time to wind down, and a snapshot after that. */
const STOP_PATIENCE_MS = AGENT_GRACE_MS + 20_000;

/** Whoever holds the lease's lock may be waiting for a killed runner's agent to end. */
const LOCK_PATIENCE_MS = AGENT_GRACE_MS * 6;

/** The runner that holds this worktree. */
interface Holder extends ProcessId {
  startedAt: string;
  /** Names the file that asks this runner, and no later one, to stop. */
  token: string;
  /** The supervisor of its latest agent, while a manager's turn is under way. It follows a runner that is killed. */
  supervisor?: ProcessId;
}

const stopFile = (project: Project, { token }: Holder): string => join(runnerFolder(project), `stop-${token}`);

const isProcess = ({ pid }: Partial<ProcessId>): boolean => Number.isInteger(pid);

/** Where the system does not tell a process from a later one with its id, only a recent heartbeat does. */
function readLease(project: Project): Holder | undefined {
  return ifPresent(() => {
    const file = leaseFile(project);
    // A lease is written whole, so a damaged one is no live runner's.
    const holder = readStored<Holder>(file, isProcess);
    if (!holder) return undefined;
    return holder.started || Date.now() - statSync(file).mtimeMs < HEARTBEAT_LAPSE_MS ? holder : undefined;
  });
}

function liveHolder(project: Project): Holder | undefined {
  const holder = readLease(project);
  return holder && isAlive(holder) ? holder : undefined;
}

async function endsWithin(id: ProcessId | undefined, patienceMs: number): Promise<boolean> {
  const giveUp = awake.now() + patienceMs;
  while (id && isAlive(id)) {
    if (awake.now() > giveUp) return false;
    await sleep(50);
  }
  return true;
}

/**
 * Sees the latest runner's agent out. That follows its runner by itself, unless its supervisor was killed. Says whether
 * there was one to end.
 */
export async function agentEnds(project: Project): Promise<boolean> {
  const lease = readLease(project);
  await endsWithin(lease?.supervisor, AGENT_GRACE_MS * 2);
  const agent = lease && readStored<ProcessId>(idFileIn(runnerFolder(project)), isProcess);
  const isOrphan = agent !== undefined && isAlive(agent);
  if (isOrphan) {
    attempt(() => process.kill(agent.pid, 'SIGTERM'));
    await endsWithin(agent, AGENT_GRACE_MS);
    attempt(() => process.kill(-agent.pid, 'SIGKILL'));
  }
  return isOrphan;
}

export function activeRunner(project: Project): { pid: number; startedAt: string } | null {
  const holder = liveHolder(project);
  return holder ? { pid: holder.pid, startedAt: holder.startedAt } : null;
}

/** Asks this worktree's runner to stop, through a file. Gives that runner, and does not wait for it. */
export function requestStop(project: Project): Holder | undefined {
  const holder = liveHolder(project);
  if (holder) writeFileSync(stopFile(project, holder), '');
  return holder;
}

/** Stops this worktree's runner, by force if it does not obey in time, and returns once its agent has ended too. */
export async function stopRunner(
  project: Project,
  patienceMs = STOP_PATIENCE_MS,
): Promise<'none' | 'stopped' | 'forced'> {
  const holder = requestStop(project);
  if (!holder) return (await agentEnds(project)) ? 'forced' : 'none';
  if (await endsWithin(holder, patienceMs)) return 'stopped';
  process.kill(holder.pid, 'SIGKILL');
  rmSync(stopFile(project, holder), { force: true });
  await agentEnds(project);
  return 'forced';
}

/**
 * Sees a killed runner's agent out, unless another runner has taken over. If a manager's turn was under way,
 * `endTurn` is then called, while no runner can start.
 */
export function clearUpAfterKill(project: Project, endTurn: () => Promise<void>): Promise<void> {
  const clearUp = async () => {
    const lease = readLease(project);
    if (!lease || isAlive(lease)) return;
    await agentEnds(project);
    clearLeftovers(runnerFolder(project));
    if (lease.supervisor) await endTurn();
  };
  return withLock(leaseFile(project), clearUp, LOCK_PATIENCE_MS);
}

export interface Lease {
  /** Aborted when `stop` is asked for. */
  stopped: AbortSignal;
  track(supervisor: ProcessId | undefined): void;
  release(): void;
}

/** Makes this process the worktree's one runner. */
export async function takeLease(project: Project): Promise<Lease> {
  const file = leaseFile(project);
  const self = { ...identify(process.pid), startedAt: new Date().toISOString(), token: randomBytes(6).toString('hex') };
  const write = (supervisor?: ProcessId) => writeAtomic(file, JSON.stringify({ ...self, supervisor }), { flush: true });
  await prepareForSecrets(project.repo);
  mkdirSync(runnerFolder(project), { recursive: true });
  await withLock(
    file,
    async () => {
      const other = liveHolder(project);
      if (other) {
        throw new InputError(
          `Another \`run\` (process ${other.pid}, since ${other.startedAt}) is at work in this worktree. End it with ${advice('stop')}, or steer it with ${advice('note')}.`,
        );
      }
      await agentEnds(project);
      clearLeftovers(runnerFolder(project));
      write();
    },
    LOCK_PATIENCE_MS,
  );

  const stop = new AbortController();
  const watch = setInterval(() => {
    if (existsSync(stopFile(project, self))) stop.abort();
    ifPresent(() => utimesSync(file, new Date(), new Date()));
  }, POLL_MS);
  return {
    stopped: stop.signal,
    track: write,
    release() {
      clearInterval(watch);
      for (const path of [file, stopFile(project, self)]) rmSync(path, { force: true });
    },
  };
}
