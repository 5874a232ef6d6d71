import type { Ending } from '../run/calls.ts';
import type { Pause } from '../run/journal/events.ts';
import type { History } from '../run/journal/store.ts';
import { describeCompletion } from '../run/render/describe.ts';
import type { Criterion } from '../run/results.ts';
import { type Run, unsettledRound } from '../run/state.ts';
import { advice } from '../system/self.ts';
import { capitalised, clip, lines, oneLine } from '../system/text.ts';

const SHOWN = 12;

const short = (text: string, limit = 200): string => clip(oneLine(text), limit);
const sentence = (text: string): string => capitalised(text).replace(/[^.?!…]$/, '$&.');

/** The latest items, out of `total`. */
function section(title: string, items: string[], total = items.length): string | undefined {
  const shown = items.slice(-SHOWN).map((item) => `  - ${item}`);
  const rest = total > shown.length && `  - and ${total - shown.length} more`;
  return total === 0 ? undefined : lines(`${title}:`, ...shown, rest);
}

function pauseText({ cause, why }: Pause): string {
  const lead = { blocked: 'the manager says it is blocked: ', ask: 'the manager asks: ' }[cause as string] ?? '';
  return `${lead}${short(why, 2000)}`;
}

function headline(run: Run, { why }: Ending): string {
  if (run.status === 'complete') return `Complete: ${describeCompletion(run)}.`;
  if (run.status === 'abandoned') return 'NOT complete: the run was abandoned.';
  return (
    sentence(`NOT complete: ${run.pause ? pauseText(run.pause) : why}`) +
    (run.pause && why && !run.pause.why.includes(why) ? ` ${sentence(why)}` : '')
  );
}

function criterionText({ id, type, text }: Criterion, state: string): string {
  return `${type === 'run' ? `\`${short(text)}\`` : short(text)} (${id}, ${state})`;
}

/** Only a completed run has met its `done`: an earlier audit was of another tree, or went unreviewed. */
function notDone(run: Run, done: Criterion[]): string[] {
  if (run.status === 'complete') return [];
  const round = unsettledRound(run);
  const reason = round?.reasons[0] ? `: ${short(round.reasons[0])}` : '';
  return [
    ...(round ? [`Round ${round.n} ${round.verdict.toUpperCase()} (${short(round.contract.step, 100)})${reason}`] : []),
    ...(run.finalAudit?.failures ?? []).map(({ text }) => `Final audit: ${short(text)}`),
    ...(run.review?.verdict === 'fail' ? run.review.findings : []).map((text) => `The reviewer judges: ${short(text)}`),
    ...done.map((criterion) => criterionText(criterion, 'not verified')),
  ];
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
  const { run, rounds, entries } = history;
  const done = run.criteria.filter(({ kind }) => kind === 'done');
  const met = run.status === 'complete' ? done : [];
  const lastOf = (type: string) => entries.findLastIndex((entry) => entry.type === type);
  const passed = [
    ...rounds
      .filter(({ verdict, rolledBack }) => verdict === 'pass' && !rolledBack)
      .map(({ n, contract }) => `Round ${n}: ${short(contract.step)}`),
    ...met.map((item) => criterionText(item, item.type === 'run' ? 'final audit' : "the reviewer's judgement")),
  ];
  const unread = run.notes.filter(({ round }) => round === null).map(({ text }) => short(text));
  return lines(
    headline(run, ending),
    `Goal: ${short(run.goal)}`,
    met.length > 0 && lastOf('reopened') > lastOf('started') && 'No round ran for your follow-up.',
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
    section('Not done', notDone(run, done)),
    section('Notes that no round has had', unread),
    'The record is in .lh-state/verified.md.',
    nextStep(run),
  );
}
