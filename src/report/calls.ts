// Calls and their cost in words, for every place that shows them.
import { describeFailure } from '../hosts/model-failure.ts';
import type { Activity, Call } from '../journal/calls.ts';
import type { Amount } from './usage.ts';

const two = (part: number): string => String(part).padStart(2, '0');

/** "2026-08-10 09:17", in local time. */
export function localTime(iso: string): string {
  const at = new Date(iso);
  return `${at.getFullYear()}-${two(at.getMonth() + 1)}-${two(at.getDate())} ${two(at.getHours())}:${two(at.getMinutes())}`;
}

/** "40 s", "12 min", "3 h 05 min" */
function describeSeconds(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${two(minutes % 60)} min`;
}

export const describeAmount = ({ tokens, seconds }: Amount): string =>
  `${tokens.toLocaleString('en-US')} tokens, ${describeSeconds(seconds)}`;

const DOING: Record<Activity['what'], string> = {
  preparing: 'the worktree is getting its dependencies',
  planning: 'a manager is planning',
  executing: 'an executor is at work',
  checking: 'the checks are running',
  reviewing: 'the reviewer is at work',
  waiting: 'waiting',
};

/** What a call is doing, or why it ended. It may hold a model's or a provider's words. */
export function describeCall({ doing, ending, failure }: Call): string {
  if (!doing) return ending?.why || 'the run completed, paused or was abandoned';
  if (!doing.until) return `${DOING[doing.what]}, since ${localTime(doing.since)}`;
  return `waiting until ${localTime(doing.until)}${failure ? `, because ${describeFailure(failure.role, failure)}` : ''}`;
}
