// What the reviewer and the manager have said of the work as it stands.

import type { RecordedEvent } from '../journal/events.ts';
import type { History, Step } from '../journal/history.ts';

/** Whether the work that an event was about still counts: the round before it has not been rolled back. */
export const stillCounts = ({ rounds }: History, { after }: Step): boolean =>
  !(after.round && !after.round.rolledBack && rounds[after.round.n - 1]?.rolledBack);

const latest = (history: History, isWanted: (entry: RecordedEvent) => boolean): RecordedEvent | undefined =>
  history.steps.findLast((step) => isWanted(step.entry) && stillCounts(history, step))?.entry;

/** Each reviewer is asked to repeat the earlier findings that still hold, so the latest has them all. */
export function openFindings(history: History): string[] {
  const entry = latest(history, (each) => each.type === 'reviewed' && each.review.verdict !== 'unreviewed');
  return entry?.type === 'reviewed' ? entry.review.findings : [];
}

/** Until a further round makes it out of date. */
export function closingMessage(history: History): string | null {
  const entry = latest(history, ({ type }) => type === 'summed-up' || type === 'started');
  return entry?.type === 'summed-up' ? entry.text : null;
}
