// Where a run stands, in the words that the closing summary of `run` and `report` share.

import type { Pause } from '../journal/events.ts';
import type { Criterion } from '../journal/results.ts';
import { capitalised } from '../system/text.ts';
import type { ItemReport } from './plan.ts';
import { type CriterionReport, type RunReport, roundsThatCountAs } from './run.ts';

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

/** `why`: what ended the last call of `run`, for a caller that knows it before it is on record. */
export function headline(report: RunReport, quote: Quoting, why = report.currentCall?.ending?.why ?? ''): string {
  const { status, pause, completion } = report;
  if (completion) return `Complete: ${quote.words(completion, 2000)}.`;
  if (status === 'abandoned') return 'NOT complete: the run was abandoned.';
  const cause = quote.words(why || 'the run is still open', 2000);
  const besides = pause && why && !pause.why.includes(why) ? ` ${sentence(cause)}` : '';
  return sentence(`NOT complete: ${pause ? pauseText(pause, quote) : cause}`) + besides;
}

export function criterionText({ id, type, text }: Criterion, state: string, quote: Quoting): string {
  return `${type === 'run' ? quote.command(text) : quote.words(text)} (${id}, ${state})`;
}

/** Only a completed run has met its `done`: the tree may have changed since the final audit, or went unreviewed. */
const UNMET: Partial<Record<CriterionReport['state'], string>> = {
  passed: 'passed the last final audit, but the run did not complete',
  failed: 'failed in the final audit',
  vetoed: 'the reviewer objects',
};

export function notDone(report: RunReport, quote: Quoting): string[] {
  if (report.status === 'complete') return [];
  const { words } = quote;
  const { rounds, unsettled, finalAudit, done, pause, branchProblem } = report;
  return [
    ...roundsThatCountAs(report, 'running').map(({ n, step }) => `Round ${n} has no verdict yet (${words(step, 100)})`),
    ...rounds
      .filter(({ n }) => n === unsettled)
      .map(
        ({ n, verdict, step, reasons: [reason] }) =>
          `Round ${n} ${verdict.toUpperCase()} (${words(step, 100)})${reason ? `: ${words(reason)}` : ''}`,
      ),
    ...(finalAudit?.failures ?? []).map(({ text }) => `Final audit: ${words(text)}`),
    ...(branchProblem && branchProblem !== pause?.why ? [words(capitalised(branchProblem), 600)] : []),
    ...done.map((item) => criterionText(item, UNMET[item.state] ?? 'not verified', quote)),
  ];
}

export const findingsTitle = ({ review }: RunReport): string =>
  `The reviewer ${review?.verdict === 'fail' ? 'objects' : 'found'}`;

export const unclosedItems = ({ plan }: RunReport): ItemReport[] => plan.items.filter(({ unclosed }) => unclosed);
