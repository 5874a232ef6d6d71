// What `status` says of the calls of `run`, here and in other worktrees.
import type { Call } from '../journal/calls.ts';
import { describeCall, localTime } from '../report/calls.ts';
import type { WorktreeReport } from '../runner/worktree/list.ts';
import { advice } from '../system/self.ts';
import { clip, lines, oneLine } from '../system/text.ts';
import { badge, paint } from './terminal.ts';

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

function worktreeLines({ name, run, call, problem }: WorktreeReport): string {
  const status = run?.status ?? (call && !call.ending ? 'starting' : 'not started');
  const rounds = run ? paint('dim', ` (${run.passes})`) : '';
  const isOver = run?.status === 'complete' || run?.status === 'abandoned';
  const stall = !isOver && (run?.pause?.why ?? run?.branchProblem ?? (run ? run.currentCall : call)?.ending?.why);
  const detail = problem ?? (call?.doing ? describeCall(call) : stall);
  return lines(
    `  ${badge(problem ? 'unreadable' : status, 11)}  ${paint('bold', oneLine(name))}: ${clip(oneLine(run?.goal ?? call?.task ?? ''), 80)}${rounds}`,
    detail && `${' '.repeat(15)}${clip(oneLine(detail), 200)}`,
  );
}

export function describeWorktrees(worktrees: WorktreeReport[]): string {
  return lines('Worktrees (add --worktree NAME to a command):', ...worktrees.map(worktreeLines));
}
