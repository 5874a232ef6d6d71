import type { Answer } from '../../hosts/answer.ts';
import type { RunEvent } from '../../journal/events.ts';

/** What to record, and what to tell the host. */
export interface Decision {
  events: RunEvent[];
  answer: Answer;
}

export const NOTHING: Decision = { events: [], answer: {} };

/** How often the manager is sent back for one reason before the run pauses, and how often a review is asked for. */
export const MAX_HOLDS = 3;
export const MAX_ASKS = 2;

export const refusal = (reason: string, ...events: RunEvent[]): Decision => ({ events, answer: { refuse: reason } });

export const silently = (events: RunEvent[]): Decision => ({ events, answer: {} });
