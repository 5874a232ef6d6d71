import type { Ending } from '../journal/calls.ts';
import type { Run } from '../journal/state.ts';
import { itemsOf, openItems } from '../plan/plan.ts';
import type { History } from '../project/store.ts';
import { describePlan } from '../report/plan.ts';
import { criterionText, headline, ignoredFollowUp, notDone, type Quoting, sentence } from '../report/standing.ts';
import { advice } from '../system/self.ts';
import { clip, lines, oneLine } from '../system/text.ts';

const SHOWN = 12;

const short = (text: string, limit = 200): string => clip(oneLine(text), limit);
const QUOTE: Quoting = { words: short, command: (text) => `\`${short(text)}\`` };

/** The latest items, out of `total`. */
function section(title: string, items: string[], total = items.length): string | undefined {
  const shown = items.slice(-SHOWN).map((item) => `  - ${item}`);
  const rest = total > shown.length && `  - and ${total - shown.length} more`;
  return total === 0 ? undefined : lines(`${title}:`, ...shown, rest);
}

function nextStep({ status, pause }: Run): string | undefined {
  if (status === 'complete' || status === 'abandoned') return undefined;
  const wantsWords = pause?.cause === 'ask' || pause?.cause === 'blocked' || pause?.checks !== undefined;
  return wantsWords ? `Answer with ${advice('run --resume --task "..."')}.` : `Go on with ${advice('run --resume')}.`;
}

/** The closing answer. It is drawn from the journal; a model's words appear only where they are called so. */
export function summarise(history: History | null, ending: Ending): string {
  if (!history) {
    return lines(
      sentence(`NOT started: ${ending.why}`),
      `Nothing was verified. The task is kept: ${advice('run --resume')} tries it again, and --task adds to it.`,
    );
  }
  const { run, rounds } = history;
  const met = run.status === 'complete' ? run.criteria.filter(({ kind }) => kind === 'done') : [];
  const passed = [
    ...rounds
      .filter(({ verdict, rolledBack }) => verdict === 'pass' && !rolledBack)
      .map(({ n, contract }) => `Round ${n}: ${short(contract.step)}`),
    ...met.map((item) => criterionText(item, item.type === 'run' ? 'final audit' : "the reviewer's judgement", QUOTE)),
  ];
  const open = openItems(run).map(({ id, text }) => `${short(text)} (${id})`);
  const unread = run.notes.filter(({ round }) => round === null).map(({ text }) => short(text));
  return lines(
    headline(run, ending.why, QUOTE),
    `Goal: ${short(run.goal)}`,
    describePlan(itemsOf(run)),
    ignoredFollowUp(history) && 'No round ran for your follow-up.',
    section('Passed', passed) ?? 'No round has passed.',
    section(
      'Reported, and not checked',
      run.answers.map(({ n, question }) => `Round ${n}: ${short(question)}`),
    ),
    section(
      'Flagged',
      run.flags.map((flag) => short(flag)),
      run.flagged,
    ),
    section('Not done', notDone(run, QUOTE)),
    section('Open in the plan', open.slice(0, SHOWN), open.length),
    section('Notes that no round has had', unread),
    'The record is in .lh-state/verified.md.',
    nextStep(run),
  );
}
