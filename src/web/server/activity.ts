// What is happening at this moment.
import { describeFailure } from '../../hosts/model-failure.ts';
import { agentTitle } from '../../hosts/worker.ts';
import type { Activity, Call } from '../../journal/calls.ts';
import { isUnfinished, type Run, runningRound } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { runningCommand } from '../../project/running-command.ts';
import { capitalised, clip } from '../../system/text.ts';
import { logTail } from './files.ts';

export interface ActivityView extends Omit<Activity, 'what'> {
  what: Activity['what'] | 'starting' | 'finishing';
  /** The round that is running. */
  round: number | null;
  /** The command that is running, and the end of its output. */
  command: { run: string; output: string } | null;
  /** The failed model request that is being waited out or tried again, and whether it met a usage limit. */
  failure: string | null;
  isLimit: boolean;
  /** What this call of `run` has used. */
  tokens: number;
  /** The program that holds the session, if it is the user's own. */
  host?: string;
}

/** No runner watches a session of the user's own, so the journal has to tell. */
function inSession(run: Run): Activity {
  const round = runningRound(run);
  if (round && !round.auditor) return { what: 'executing', since: round.startedAt };
  return { what: round ? 'checking' : run.reviewer ? 'reviewing' : 'planning', since: run.updatedAt };
}

/** The program in which the user's own session works on the run. */
export const hostOf = (run: Run | null): string => agentTitle((runningRound(run)?.turn ?? run?.turn)?.agent);

/** A runner whose call is not on record yet, or has ended. `began` is when it started. */
export function aroundCall(latest: Call | null, began: string): ActivityView {
  const ended = latest && latest.startedAt >= began ? latest.endedAt : null;
  const quiet = { round: null, command: null, failure: null, isLimit: false, tokens: 0 };
  return { what: ended ? 'finishing' : 'starting', since: ended ?? began, ...quiet };
}

/** `run`: the one that is being worked on, if it has opened. `call`: the one that is at work, if any. */
export function activityView({ store }: Project, run: Run | null, call: Call | null): ActivityView | null {
  const command = isUnfinished(run) ? runningCommand(store.logs(run.id)) : undefined;
  const doing = call?.doing ?? (run && inSession(run));
  if (!doing) return null;
  const { failure } = call ?? {};
  const isRetry = doing.what === 'waiting' || (doing.what === 'planning' && failure?.kind === 'passing');
  return {
    ...(command && doing.what === 'planning' ? { what: 'checking', since: command.since } : doing),
    round: runningRound(run)?.n ?? null,
    command: run && command ? { run: clip(command.run, 300), output: logTail(store.logs(run.id), command.log) } : null,
    failure: failure && isRetry ? capitalised(describeFailure(failure.role, failure)) : null,
    isLimit: failure?.kind === 'limit',
    tokens: call?.usage.tokens ?? 0,
    host: call ? undefined : hostOf(run),
  };
}
