// The closing summary of `run`, which `notify` gets too.

import type { Ending } from '../journal/calls.ts';
import { advice } from '../system/self.ts';
import { clip, indent, lines, oneLine, plain } from '../system/text.ts';
import { describeNewCode } from './new-code.ts';
import { criterionText, findingsTitle, headline, notDone, type Quoting, sentence, unclosedItems } from './outcome.ts';
import type { RoundReport } from './round.ts';
import { type RunReport, roundsThatCountAs } from './run.ts';

const SHOWN = 12;

const short = (text: string, limit = 200): string => clip(oneLine(text), limit);
const QUOTE: Quoting = { words: short, command: (text) => `\`${short(text)}\`` };

/** The latest items, out of `total`. */
function section(title: string, items: string[], total = items.length): string | undefined {
  const shown = items.slice(-SHOWN).map((item) => `  - ${item}`);
  const rest = total > shown.length && `  - and ${total - shown.length} more`;
  return total === 0 ? undefined : lines(`${title}:`, ...shown, rest);
}

function nextStep({ status, pause }: RunReport): string | undefined {
  if (status === 'complete' || status === 'abandoned') return undefined;
  const wantsWords = pause?.cause === 'ask' || pause?.cause === 'blocked' || pause?.checks !== undefined;
  return wantsWords ? `Answer with ${advice('run --resume --task "..."')}.` : `Go on with ${advice('run --resume')}.`;
}

/** A model's words appear only where they are called so. */
export function summarise(report: RunReport | null, ending: Ending): string {
  if (!report) {
    return lines(
      sentence(`NOT started: ${ending.why}`),
      `Nothing was verified. The task is kept: ${advice('run --resume')} tries it again, and --task adds to it.`,
    );
  }
  const steps = (kind: RoundReport['countsAs']) =>
    roundsThatCountAs(report, kind).map(({ n, step }) => `Round ${n}: ${short(step)}`);
  const met = (report.status === 'complete' ? report.done : []).map((item) =>
    criterionText(item, item.type === 'run' ? 'final audit' : "the reviewer's judgement", QUOTE),
  );
  const open = report.plan.items.flatMap(({ id, text, state }) => (state === 'open' ? `${short(text)} (${id})` : []));
  const held = describeNewCode(report.newCode);
  const briefly = (texts: string[]) => texts.map((text) => short(text));
  return lines(
    headline(report, QUOTE, ending.why),
    `Goal: ${short(report.goal)}`,
    report.plan.words,
    report.followUpIgnored && 'No round ran for your follow-up.',
    section('Passed', [...steps('passed'), ...met]) ?? 'No round has passed.',
    held && sentence(`In the whole run, ${held}`),
    section('Reported, and not checked', steps('investigation')),
    section(
      findingsTitle(report),
      report.findings.map((text) => short(text, 600)),
    ),
    section('Planned, and closed by no round', briefly(unclosedItems(report).map(({ text }) => text))),
    section('Flagged', briefly(report.flags), report.flagged),
    section('Not done', notDone(report, QUOTE)),
    section('Open in the plan', open.slice(0, SHOWN), open.length),
    section('Notes that no round has had', briefly(report.unreadNotes)),
    report.closingMessage && `The manager says (not evidence):\n${indent(plain(report.closingMessage))}`,
    'The record is in .lh-state/verified.md.',
    nextStep(report),
  );
}
