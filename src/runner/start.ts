import { agentTitle } from '../hosts/worker.ts';
import type { Message } from '../journal/calls.ts';
import { answerTo, isUnfinished, type Run, runningRound } from '../journal/state.ts';
import { InputError } from '../system/errors.ts';
import { advice } from '../system/self.ts';
import { clip, oneLine } from '../system/text.ts';
import type { Task } from './task.ts';

export interface RunRequest {
  task?: Task;
  resume: boolean;
  /** The commands of `--done`. */
  done?: string[];
}

/** The words that the first manager is to get; none to go on without. Throws if the request does not fit the state. */
export function openingMessage(
  { task, resume, done = [] }: RunRequest,
  run: Run | null,
  waiting: Message | undefined,
  question?: string | null,
): Message | undefined {
  const live = runningRound(run);
  if (live) {
    throw new InputError(
      `A ${agentTitle(live.turn.agent)} session is running round ${live.n} in this worktree. Let it end or interrupt it, then run ${advice('run --resume')}.`,
    );
  }
  if (run?.restoring) {
    throw new InputError(
      `A rollback was cut short, so the tree is half restored. Finish it with ${advice('rollback')}.`,
    );
  }
  if (!resume && isUnfinished(run)) {
    throw new InputError(
      `A run is still ${run.status}: "${clip(oneLine(run.goal), 100)}". Add --resume to give it this as an answer or a follow-up, or drop it first with ${advice('abandon')}.`,
    );
  }
  if (resume && (run === null || run.status === 'abandoned') && !waiting?.opensRun) {
    const state = run ? 'The latest run was abandoned' : 'There is no run';
    throw new InputError(`${state}, so nothing can be resumed. Start one with ${advice('run --task TEXT')}.`);
  }
  const earlier = resume ? waiting : undefined;
  const opensRun = earlier?.opensRun ?? !resume;
  // A run that is open gets them at once.
  const required = opensRun ? [...new Set([...(earlier?.done ?? []), ...done])] : [];
  const criteria = required.length > 0 && { done: required };
  if (task === undefined || task.text === earlier?.text) return earlier && { ...earlier, ...criteria };
  // The manager that reads the answer is not the one that asked.
  const added = question && !task.quoted ? answerTo(question, task.text) : task.text;
  return { ...task, text: earlier ? `${earlier.text}\n\n${added}` : task.text, opensRun, ...criteria };
}
