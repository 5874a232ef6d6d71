// Where a run stands, for the closing summary of `run` and for `report`.

import type { Pause } from '../journal/events.ts';
import type { History } from '../journal/history.ts';
import type { Criterion } from '../journal/results.ts';
import { type Run, unsettledRound } from '../journal/state.ts';
import { capitalised } from '../system/text.ts';
import { describeCompletion } from './describe.ts';

/** How someone else's text is shown. Each gives one line. */
export interface Quoting {
  words(text: string, limit?: number): string;
  command(text: string): string;
}

export const sentence = (text: string): string => capitalised(text).replace(/[^.?!…]$/, '$&.');

function pauseText({ cause, why }: Pause, { words }: Quoting): string {
  const lead = { blocked: 'the manager says it is blocked: ', ask: 'the manager asks: ' }[cause as string] ?? '';
  return `${lead}${words(why, 2000)}`;
}

/** `why`: what ended the last call of `run`, if the run itself did not. */
export function headline(run: Run, why: string, quote: Quoting): string {
  const { status, pause } = run;
  if (status === 'complete') return `Complete: ${quote.words(describeCompletion(run), 2000)}.`;
  if (status === 'abandoned') return 'NOT complete: the run was abandoned.';
  const cause = quote.words(why, 2000);
  const besides = pause && why && !pause.why.includes(why) ? ` ${sentence(cause)}` : '';
  return sentence(`NOT complete: ${pause ? pauseText(pause, quote) : cause}`) + besides;
}

export function criterionText({ id, type, text }: Criterion, state: string, quote: Quoting): string {
  return `${type === 'run' ? quote.command(text) : quote.words(text)} (${id}, ${state})`;
}

/** Only a completed run has met its `done`: an earlier audit was of another tree, or went unreviewed. */
export function notDone(run: Run, quote: Quoting): string[] {
  if (run.status === 'complete') return [];
  const { words } = quote;
  const round = unsettledRound(run);
  const reason = round?.reasons[0] ? `: ${words(round.reasons[0])}` : '';
  return [
    ...(round ? [`Round ${round.n} ${round.verdict.toUpperCase()} (${words(round.contract.step, 100)})${reason}`] : []),
    ...(run.finalAudit?.failures ?? []).map(({ text }) => `Final audit: ${words(text)}`),
    ...(run.review?.verdict === 'fail' ? run.review.findings : []).map((text) => `The reviewer judges: ${words(text)}`),
    ...run.criteria.filter(({ kind }) => kind === 'done').map((item) => criterionText(item, 'not verified', quote)),
  ];
}

/** A follow-up reopened the run, and it completed again with no work done. */
export function ignoredFollowUp({ run, entries }: History): boolean {
  const lastOf = (type: string) => entries.findLastIndex((entry) => entry.type === type);
  return run.status === 'complete' && lastOf('reopened') > lastOf('started');
}
