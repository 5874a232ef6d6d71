// What the checks and the criteria gave.

import type { Command, CommandResult, Handover, Remedy } from '../../journal/results.ts';
import { describeResult } from '../../report/describe.ts';
import { clip, count, listSome, oneLine } from '../../system/text.ts';
import type { Diagnostic } from '../../toolchains/diagnostics/format.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';
import { testEvidence } from '../../workspace/results/excerpts.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { isFailing, titleOf, titlesOf } from '../../workspace/results/tests.ts';
import type { Denial } from '../judge/denied.ts';
import { fact, failure, flag, inFull, localFlag, nameOf } from './judgement.ts';

interface OfResult {
  result: Observed;
}

const shownBy = ({ excerpt, log }: Observed, evidence = '') => ({ evidence: evidence || excerpt, log });

export const describeError = ({ file, line, message }: Diagnostic): string =>
  clip(oneLine(`${file}${line ? `:${line}` : ''}: ${message}`), 200);

const passes = ({ run, dir }: Command): Remedy => ({ kind: 'passes', run, dir });

export const IS_FLAKY = 'is flaky';

export const COMMAND_FINDINGS = {
  'command-failed'({ result }: OfResult) {
    const failing = result.list.filter(isFailing);
    const which = failing.length > 0 ? `: ${titlesOf(failing)}` : '';
    return failure(`${nameOf(result)} ${describeResult(result)}${which}`, shownBy(result));
  },
  'new-failures': ({ result, tests }: OfResult & { tests: TestCase[] }) =>
    failure(`${nameOf(result)} has ${count(tests.length, 'new failure')}: ${titlesOf(tests)}`, {
      ...inFull(tests.map(titleOf), 3),
      ...shownBy(result, testEvidence(tests)),
    }),
  'new-errors'({ result, added, more }: OfResult & { added: Diagnostic[]; more: number }) {
    const shown = added.map(describeError);
    const which = shown[0] ? `: ${listSome(shown, 2)}` : '';
    return failure(`${nameOf(result)} has ${count(added.length + more, 'new error')}${which}`, {
      ...inFull(shown, 2),
      ...shownBy(result, shown.slice(0, 8).join('\n')),
    });
  },
  'command-worse': ({ result }: OfResult) =>
    failure(`${nameOf(result)} ${describeResult(result)}, which is worse than before`, shownBy(result)),
  'broken-by': ({ result, round }: OfResult & { round: number }) =>
    failure(
      `round ${round} broke it: ${nameOf(result)} fails so on that round's checkpoint, and not on the one before`,
    ),
  'already-failing': ({ result, tests }: OfResult & { tests: TestCase[] }) =>
    fact(`${nameOf(result)} was already failing, and still is: ${titlesOf(tests)}`),
  flaky({ result, titles }: OfResult & { titles: string[] }) {
    const which = titles.length > 0 ? `these failed in only one of two tries: ${listSome(titles, 10)}` : '';
    return flag(`${nameOf(result)} ${IS_FLAKY}: ${which || 'it failed, and held on a second try'}`);
  },
  'sandbox-refused': ({ result, denial }: OfResult & { denial: Denial }) =>
    localFlag(`${nameOf(result)} met the sandbox. ${denial.cause} ${denial.fix}`, passes(result)),
  'reporter-failed': ({ result, why }: OfResult & { why: string }) =>
    localFlag(
      `${nameOf(result)} is judged by its exit code alone, since the kit's own reporter failed: ${clip(why, 200)}`,
    ),
  'verified-nothing': ({ result }: OfResult) =>
    flag(`${nameOf(result)} verified nothing: it ${describeResult({ ...result, reused: undefined })}`, {
      until: passes(result),
    }),
  'no-accept-command': () =>
    flag('accept has no command, so only the checks vouch for this round', { until: { kind: 'reviewed' } }),
  'criterion-followed': ({ id, text }: Handover['followed'][number]) =>
    fact(
      text === null
        ? `${id} lapses, since the test file that it ran is gone`
        : `${id} follows its test file, and is now: ${clip(oneLine(text), 200)}`,
    ),
  'check-adopted': ({ run }: { run: string }) => fact(`\`${run}\` is new, and is a check for the rest of the run`),
};

/** Why there is no verdict, for a result that says nothing about the code. */
export function describeObstacle(result: CommandResult): string {
  const cause = result.outcome === 'unconfined' ? 'the sandbox did not start' : 'a program was not found';
  return `${nameOf(result)} cannot run: ${cause} (${clip(oneLine(result.excerpt), 300)})`;
}
