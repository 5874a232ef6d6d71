import type { Answer } from '../../hosts/codex/answers.ts';
import type { Pause, RunEvent } from '../../run/journal/events.ts';

/** The outcome of a decision: what to record, and what to tell Codex. */
export interface Step {
  events: RunEvent[];
  answer: Answer;
}

export const NOTHING: Step = { events: [], answer: {} };

/** How often the manager is sent back for one reason before the kit gives way, and how often a review is asked for. */
export const MAX_HOLDS = 3;
export const MAX_ASKS = 2;

export const refusal = (reason: string, ...events: RunEvent[]): Step => ({ events, answer: { refuse: reason } });

export const pause = (cause: Pause['cause'], why: string): RunEvent => ({ type: 'paused', pause: { cause, why } });
