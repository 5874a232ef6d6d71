import { describeOutcome, describeResult, labelOf } from '../report/describe.ts';
import { capitalised, clip, lines, listSome, oneLine } from '../system/text.ts';
import { harmless, TRAILER, waiverValue } from './trailers.ts';
import type { Work } from './work.ts';

const MAX_SUBJECT = 72;
const MAX_STEP = 4000;
const MAX_ITEM = 500;

/**
 * Some tools look for `Signed-off-by:` and the like at the start of any line, `---` ends a patch's message, and a rebase
 * folds a `fixup!` into another commit.
 */
const MISLEADING = /^(\w+(-\w+)+\s*:|---|#|(fixup|squash|amend)!)/;

function subjectOf(step: string): string {
  const first = oneLine(step.split('\n')[0] as string) || '(no step)';
  return clip(MISLEADING.test(first) ? `Step: ${first}` : first, MAX_SUBJECT);
}

/**
 * The step, the evidence, and then the trailers. No line below the subject starts with anyone else's words, so they can
 * neither add a trailer nor end the message early. `mixed`: files that also hold changes from outside the run.
 * `refused`: hidden files whose change is left out.
 */
export function messageFor(
  run: string,
  work: Pick<Work, 'round' | 'step' | 'audit' | 'flags' | 'waivers'>,
  { mixed, refused }: { mixed: string[]; refused: string[] },
): string {
  const { round, audit, flags, waivers } = work;
  const step = harmless(work.step).trim();
  const subject = subjectOf(step);
  const item = (text: string) => `- ${clip(harmless(oneLine(text)), MAX_ITEM)}`;
  const paragraphs = [
    subject,
    subject !== step && clip(step, MAX_STEP).replace(/^/gm, '> '),
    lines(
      `${round === null ? 'The final audit' : `The audit of round ${round}`}:`,
      ...audit.results.map((result) =>
        item(`${labelOf(result)}: ${clip(oneLine(result.run), 300)} ${describeResult(result)}`),
      ),
      item(capitalised(describeOutcome(audit, round === null))),
      ...(audit.facts ?? []).map((fact) => item(`Fact: ${fact}`)),
      ...flags.map((flag) => item(`Flag: ${flag}`)),
      mixed.length > 0 && item(`Also holds changes from outside the run, in ${listSome(mixed)}`),
      refused.length > 0 && item(`Lacks the change to ${listSome(refused)}, which has a local version`),
    ),
    lines(
      `${TRAILER.run}: ${run}`,
      `${TRAILER.round}: ${round ?? 'final'}`,
      ...waivers.map((waiver) => `${TRAILER.waiver}: ${waiverValue(waiver)}`),
    ),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
