// The calls of `run`, as the page shows them.

import type { Call, Ending } from '../../journal/calls.ts';
import type { Run } from '../../journal/state.ts';
import type { UnopenedTask } from '../../project/calls.ts';
import { capitalised, clip, oneLine } from '../../system/text.ts';
import { inFormWords } from './form-words.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'live' | 'plain';

/** How a run or a task stands, in one word. `open` is unfinished for no reason that is on record. */
export type WorkState =
  Run['status'] | 'damaged' | 'running' | 'waiting' | 'stopped' | 'failed' | 'question' | 'dropped';

export interface EndingView {
  tone: Tone;
  title: string;
  why: string;
}

export interface CallView extends Pick<Call, 'n' | 'task' | 'startedAt' | 'endedAt' | 'question' | 'usage'> {
  ending: EndingView | null;
}

/** A task that was given to `run`, and has opened no run. */
export interface TaskSummary {
  /** The number of its first call. */
  n: number;
  /** Changes whenever its view does. */
  version: string;
  goal: string;
  state: WorkState;
  /** Whether it can still be answered or tried again. */
  waiting: boolean;
  /** The run that it came after. */
  after: string | null;
  startedAt: string;
}

export interface TaskView {
  text: string;
  /** What must pass. */
  done: string[];
  /** Oldest first. */
  calls: CallView[];
}

const ENDINGS: Record<Ending['cause'], [Tone, string]> = {
  settled: ['plain', 'Worked until the run completed or paused'],
  stopped: ['warn', 'You stopped it'],
  budget: ['warn', 'Stopped at your limit'],
  failed: ['bad', 'Gave up after an error'],
  timeout: ['bad', 'Gave up: the manager took too long'],
  idle: ['warn', 'The manager did not go on'],
  unchecked: ['bad', 'Gave up: the hooks did not run'],
  'taken-over': ['warn', 'Gave way to another session'],
  crashed: ['bad', 'The kit itself failed'],
  killed: ['bad', 'It was killed'],
};

export function endingView({ cause, why }: Ending): EndingView {
  const [tone, title] = ENDINGS[cause];
  return { tone, title, why: cause === 'stopped' ? '' : capitalised(inFormWords(why)) };
}

export function callView({ n, task, startedAt, endedAt, ending, question, usage }: Call): CallView {
  return { n, task, startedAt, endedAt, question, usage, ending: ending && endingView(ending) };
}

export const stateAfter = ({ tone }: EndingView): WorkState => (tone === 'bad' ? 'failed' : 'stopped');

function taskState({ doing, ending, question }: Call, waiting: boolean): WorkState {
  if (!ending) return doing?.what === 'waiting' ? 'waiting' : 'running';
  if (!waiting) return 'dropped';
  return question ? 'question' : stateAfter(endingView(ending));
}

/** `latest`: the worktree's latest call as it is now, if its task still waits. */
export function taskSummary({ after, calls }: UnopenedTask, latest?: Call): TaskSummary {
  const [first, last] = [calls[0], calls.at(-1)] as [Call, Call];
  const waiting = last.n === latest?.n;
  return {
    ...{ n: first.n, after, waiting, startedAt: first.startedAt },
    version: `${last.n}:${last.endedAt}`,
    goal: clip(oneLine((first.task ?? '').slice(0, 1000)), 200),
    state: taskState(waiting ? latest : last, waiting),
  };
}
