// The calls of `run`, as the page shows them.
import type { Call, Ending, UnopenedTask } from '../../journal/calls.ts';
import { isUnfinished } from '../../journal/state.ts';
import type { History } from '../../project/store.ts';
import { capitalised, clip, oneLine } from '../../system/text.ts';
import type { CallView, EndingView, EventItem, Standing, TaskSummary, Tone } from './views.ts';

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

function endingView({ cause, why }: Ending): EndingView {
  const [tone, title] = ENDINGS[cause];
  return { tone, title, why: cause === 'stopped' ? '' : capitalised(why) };
}

export function callView({ n, task, startedAt, endedAt, ending, question, usage }: Call): CallView {
  return { n, task, startedAt, endedAt, question, usage, ending: ending && endingView(ending) };
}

/** The ends that the journal does not tell of. */
export function callEvents(calls: Call[]): EventItem[] {
  return calls.flatMap(({ ending, endedAt, question }): EventItem[] => {
    if (!ending || !endedAt || ending.cause === 'settled') return [];
    const { tone, title, why } = endingView(ending);
    const told = question ? { title: 'The manager asked', details: [question] } : { title, details: why ? [why] : [] };
    return [{ kind: 'event', at: endedAt, tone, ...told }];
  });
}

/** Why the last of a run's calls left it unfinished, unless the user has taken it on in a session since. */
export function lastEnding({ run, entries }: History, calls: Call[]): EndingView | null {
  const { ending, endedAt } = calls.at(-1) ?? {};
  if (!ending || !endedAt || ending.cause === 'settled' || !isUnfinished(run)) return null;
  const spoken = entries.findLast(({ type }) => type === 'said');
  return spoken && spoken.at > endedAt ? null : endingView(ending);
}

export const standingAfter = ({ tone }: EndingView): Standing => (tone === 'bad' ? 'failed' : 'stopped');

function taskStanding({ doing, ending, question }: Call, waiting: boolean): Standing {
  if (!ending) return doing?.what === 'waiting' ? 'waiting' : 'running';
  if (!waiting) return 'dropped';
  return question ? 'question' : standingAfter(endingView(ending));
}

/** `latest`: the worktree's latest call as it is now, if its task still waits. */
export function taskSummary({ after, calls }: UnopenedTask, latest?: Call): TaskSummary {
  const [first, last] = [calls[0], calls.at(-1)] as [Call, Call];
  const waiting = last.n === latest?.n;
  return {
    ...{ n: first.n, after, waiting, startedAt: first.startedAt },
    version: `${last.n}:${last.endedAt}`,
    goal: clip(oneLine((first.task ?? '').slice(0, 1000)), 200),
    state: taskStanding(waiting ? latest : last, waiting),
  };
}
