// One manager's turn, under the call's limits: `turn.ts` takes the steps, and this file halts them when it must.

import { spawnSync } from 'node:child_process';
import { repoPath } from '../git/repo-path.ts';
import type { AgentRole } from '../hosts/model-failure.ts';
import type { Reach } from '../hosts/sandbox.ts';
import type { Activity, Ending } from '../journal/calls.ts';
import { interruption } from '../journal/round-end.ts';
import { isUnfinished, type Run, runningRound } from '../journal/state.ts';
import { takeExit } from '../loop/session/next-file.ts';
import type { Session } from '../loop/session/session.ts';
import { endTurn } from '../loop/session/turn-end.ts';
import type { Project } from '../project/project.ts';
import { publishMemory } from '../project/state-folder.ts';
import { awake } from '../system/clock.ts';
import { isFull, withDiskState } from '../system/disk.ts';
import { InputError } from '../system/errors.ts';
import { identify } from '../system/liveness.ts';
import { advice } from '../system/self.ts';
import { clip, oneLine } from '../system/text.ts';
import { TICK_MS, type TurnAgent, TurnAgents } from './agents.ts';
import { type CallContext, ourRun, sandboxOf } from './context.ts';
import { type ManagerEnd, overRounds, overTime, overTokens, STOPPED } from './next-action.ts';
import { type ManagerStart, ManagerTurn } from './turn.ts';

const MAX_QUESTION = 2000;

const DOING: Record<AgentRole, Activity['what']> = {
  manager: 'planning',
  executor: 'executing',
  reviewer: 'reviewing',
};

/** A hidden file may still open, as a device. */
const READ = 'fs.fstatSync(fs.openSync(process.argv[1])).isFile() || process.exit(1)';

/** `run` is the host of this session, which has the sandbox of the project's own host. */
function sessionOf(context: CallContext, manager: TurnAgent, halted: AbortSignal): Session {
  const {
    project,
    roles: { host },
  } = context;
  const { cwd, repo } = project;
  const { id } = manager;
  const sandbox = (only?: Reach) => sandboxOf(context, only);
  const dir = repoPath(repo, cwd);
  return {
    project,
    turn: { session: id, id, dir, host: identify(process.pid), agent: manager.role.name, unattended: true },
    unattended: true,
    began: Date.now(),
    halted,
    sandbox,
    objective: () => undefined,
    mayWrite: () => host.session(project, { session: id, transcript: manager.session.transcript ?? null }).mayWrite(),
    // Not every agent has a transcript that tells what is hidden, so the sandbox itself is asked.
    mayRead(path) {
      const confine = sandbox();
      const [program = '', ...args] = (confine.fallback ?? confine)([process.execPath, '-e', READ, path]);
      return spawnSync(program, args, { cwd, stdio: 'ignore', timeout: 30_000 }).status === 0;
    },
  };
}

async function closeOwnRound({ project, turn }: Session, why: string): Promise<void> {
  const isOurs = (run: Run | null) => runningRound(run)?.turn.session === turn.session;
  const run = project.store.latest();
  if (!run || !isOurs(run)) return;
  await project.store.update(run.id, (now) => ({ events: isOurs(now) ? interruption(now, why) : [] }));
}

/** Why a manager must be cut short now, after `ownSeconds` of its own. */
function haltNow({ stopped, limits, tally }: CallContext, ownSeconds: number, isChecking: boolean): Ending | undefined {
  if (stopped.aborted) return STOPPED;
  if (ownSeconds > limits.managerTimeout) {
    return { cause: 'timeout', why: `the manager timed out after ${limits.managerTimeout} s (--manager-timeout)` };
  }
  // An audit costs no tokens, so work that is already paid for gets its verdict.
  return overTime(limits, tally.spent) ?? (isChecking ? undefined : overTokens(limits, tally.spent));
}

/** With a run open, the gate has made a pause of it. */
function questionOf(project: Project): string | undefined {
  const { exit } = isUnfinished(project.store.latest()) ? {} : takeExit(project);
  return exit && exit.stop !== 'done' ? clip(exit.why, MAX_QUESTION) || 'no reason was given' : undefined;
}

/** `earlier` is the executor of the last round before this manager. */
function roundSince(project: Project, earlier?: string): ManagerEnd['round'] {
  const latest = project.store.latest()?.round;
  if (!latest || latest.agent === earlier) return 'none';
  return latest.verdict === 'interrupted' ? 'interrupted' : 'judged';
}

/** Runs one manager to its end, or until a limit or the user halts it. No agent is left when it returns. */
export async function runManager(context: CallContext, occasion: ManagerStart): Promise<ManagerEnd> {
  const { project, tally, record, limits, lease } = context;
  const before = { tokens: tally.tokens, round: project.store.latest()?.round?.agent };
  const halting = new AbortController();
  const agents: TurnAgents = new TurnAgents(context, halting.signal, async () => {
    look(false);
    await closing;
    halting.signal.throwIfAborted();
  });
  const session = sessionOf(context, agents.manager, halting.signal);
  let [lastLook, ownSeconds] = [awake.now(), 0];
  let halt: Ending | undefined;
  let fault: unknown;
  let closing: Promise<void> | undefined;

  function fail(error: unknown): void {
    fault ??= error;
    halting.abort();
  }

  /** Tells the user and the call's record how things stand. */
  function publish(isChecking: boolean): void {
    const run = project.store.latest();
    tally.tokens = before.tokens + agents.tokens;
    tally.observe(run, isChecking);
    record.update({ tokens: tally.tokens, ...(isUnfinished(run) && { run: run.id }) });
  }

  function look(isChecking = !agents.working): void {
    publish(isChecking);
    record.does(agents.working ? DOING[agents.working] : 'checking');
    const now = awake.now();
    if (agents.working === 'manager') ownSeconds += (now - lastLook) / 1000;
    lastLook = now;
    halt ??= haltNow(context, ownSeconds, isChecking);
    if (!halt) return;
    // The round is closed first, or a halted audit would go down as the kit's own fault.
    closing ??= closeOwnRound(session, halt.why)
      .catch(fail)
      .then(() => halting.abort());
  }

  const ticks = setInterval(() => {
    try {
      look();
    } catch (error) {
      fail(error);
    }
  }, TICK_MS);
  const turn = new ManagerTurn(session, context.roles, agents, () => {
    publish(false);
    return overRounds(limits, tally.spent) !== undefined;
  });
  await turn.play(occasion).catch((error) => halt || fail(error));
  clearInterval(ticks);
  await closing;
  agents.close();

  const crash =
    fault && !halt ? `the kit failed: ${clip(oneLine(withDiskState(fault, project.cwd)), 400)}` : turn.end.crash;
  await closeOwnRound(session, halt?.why ?? crash ?? 'its manager ended');
  await endTurn(project, session.turn.session);
  lease.track(undefined);
  await publishMemory(project);
  publish(false);
  const round = roundSince(project, before.round);
  // Not even this could be logged, and every further manager would be paid for in vain.
  if (round !== 'judged' && ourRun(project)?.status !== 'complete' && isFull(project.repo.privateDir)) {
    throw new InputError(`Nothing more could be recorded. Go on with ${advice('run --resume')}.`);
  }
  return { ...turn.end, round, crash, question: questionOf(project), halt: context.stopped.aborted ? STOPPED : halt };
}
