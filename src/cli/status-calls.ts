// What `status` says of the calls of `run`, here and in other worktrees.
import type { Call } from '../journal/calls.ts';
import type { Entry } from '../journal/events.ts';
import type { History } from '../project/store.ts';
import { describeCall, localTime } from '../report/calls.ts';
import type { WorktreeReport } from '../runner/worktree/list.ts';
import { advice } from '../system/self.ts';
import { clip, count, lines, oneLine } from '../system/text.ts';
import { badge, paint } from './terminal.ts';

const GOING_ON: Entry['type'][] = ['opened', 'said', 'sealed', 'completed', 'abandoned'];

/** A task that has opened no run yet. It goes above the latest run, which is about something else. */
export function waitingTaskLines(call: Call): string {
  return lines(
    `${badge(call.ending ? 'not started' : 'starting')}  ${paint('bold', clip(oneLine(call.task ?? ''), 200))}`,
    callLine(call),
    call.ending &&
      (call.question ? `Answer with ${advice('run --resume --task "..."')}.` : `Go on with ${advice('run --resume')}.`),
  );
}

export function callLine(call: Call): string {
  const what = clip(oneLine(describeCall(call)), 1200);
  return call.endedAt ? `\`run\` ended at ${localTime(call.endedAt)}: ${what}` : `\`run\` is at work: ${what}`;
}

/** A call is no news if the run's own status ended it, or once the run has gone on without it. */
export function isNews({ ending, endedAt }: Call, { entries }: History): boolean {
  const isLater = ({ type, at }: Entry) => GOING_ON.includes(type) && at > (endedAt ?? at);
  return ending?.cause !== 'settled' && !entries.some(isLater);
}

function worktreeLines({ name, run, call, problem }: WorktreeReport): string {
  const status = run?.status ?? (call && !call.ending ? 'starting' : 'not started');
  const passed = run?.rounds.filter(({ checkpoint, rolledBack }) => checkpoint && !rolledBack).length;
  const rounds = run ? paint('dim', ` (${passed} of ${count(run.rounds.length, 'round')} passed)`) : '';
  const isOver = run?.status === 'complete' || run?.status === 'abandoned';
  const detail = problem ?? (call?.doing ? describeCall(call) : !isOver && (run?.pause?.why ?? call?.ending?.why));
  return lines(
    `  ${badge(problem ? 'unreadable' : status, 11)}  ${paint('bold', oneLine(name))}: ${clip(oneLine(run?.goal ?? call?.task ?? ''), 80)}${rounds}`,
    detail && `${' '.repeat(15)}${clip(oneLine(detail), 200)}`,
  );
}

export function describeWorktrees(worktrees: WorktreeReport[]): string {
  return lines('Worktrees (add --worktree NAME to a command):', ...worktrees.map(worktreeLines));
}
