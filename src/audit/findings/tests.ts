// What became of the earlier tests, and what the new ones show.

import type { Excuse } from '../../config/contract.ts';
import type { Command, CommandResult } from '../../journal/results.ts';
import { describeResult } from '../../report/describe.ts';
import { clip, count, listSome } from '../../system/text.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';
import { testEvidence } from '../../workspace/results/excerpts.ts';
import { isFailing, titleOf, titlesOf } from '../../workspace/results/tests.ts';
import type { TestFileChange } from '../judge/test-change.ts';
import { fact, failure, flag, inFull, nameOf } from './judgement.ts';

/** Tests that one waiver would excuse. */
export interface Waivable {
  /** What that waiver has to name. */
  subject: string;
  tests: TestCase[];
  /** Subjects that would waive just these tests. */
  names?: string[];
}

/** Why the earlier versions of some test files could not be run. */
export type DoubtCause =
  | { why: 'no-copy' | 'after-waiver' }
  | { why: 'not-run'; command: Command }
  | { why: 'not-built'; command: Command; built: string }
  | { why: 'fails-in-copy'; command: Command; control: CommandResult };

export interface Doubt {
  paths: string[];
  cause: DoubtCause;
  /** The run that shows it. */
  copy?: CommandResult;
}

/** What it took for earlier tests to pass, if they did not at once. */
export type Remark = keyof typeof REMARKS;

const REMARKS = {
  waived: 'only what is waived fails',
  followed: 'once their imports and names follow the code',
  retried: 'on a second try',
};

interface InRound {
  /** In the final audit, the round that edited the tests. */
  round?: number;
}

interface Held {
  files: TestFileChange[];
  remarks: Remark[];
}

interface EarlierFailure extends Waivable, InRound {
  command: Command;
  copy: CommandResult;
  /** `unnamed`: the command failed without naming a test. `unfixed`: the tests were failing before the edit too. */
  how: 'unnamed' | 'unfixed' | 'broken';
}

const waiverFor = ({ subject, tests, names }: Waivable) => ({
  ...inFull(tests.map(titleOf), 3),
  waiver: subject,
  tests: names,
});
const when = ({ round }: InRound) => (round === undefined ? '' : ` in round ${round}`);
const code = ({ round }: InRound) => (round === undefined ? 'the new code' : 'the final code');

const CHANGES: Record<TestFileChange['how'], (paths: string) => string> = {
  edited: (paths) => `existing tests were edited (${paths})`,
  extended: (paths) => `tests were added to ${paths}`,
  shortened: (paths) => `tests or assertions were removed from ${paths}`,
  moved: (paths) => `tests were moved from ${paths}`,
  deleted: (paths) => `tests were deleted (${paths})`,
};

const describeChanges = (files: TestFileChange[]): string =>
  Object.entries(CHANGES)
    .flatMap(([wanted, words]) => {
      const paths = files.flatMap(({ path, how }) => (how === wanted ? path : []));
      return paths.length > 0 ? words(listSome(paths)) : [];
    })
    .join(', ');

function held(remarks: Remark[]): string {
  const how = [...new Set(remarks)].map((remark) => REMARKS[remark]).join('; ');
  return `the earlier versions show no new failure on the new code${how && ` (${how})`}`;
}

function describeDoubt({ cause }: Doubt): string {
  switch (cause.why) {
    case 'no-copy':
      return 'no scratch copy could be made in the temporary folder';
    case 'after-waiver':
      return "it no longer loads, after a change that was waived or was the user's";
    case 'not-run':
      return `${nameOf(cause.command)} did not run it in a scratch copy`;
    case 'not-built':
      return `${nameOf(cause.command)} runs ${cause.built}, and does not build it`;
    case 'fails-in-copy':
      return `in a scratch copy, even with the new tests, ${nameOf(cause.command)} ${describeResult({ ...cause.control, reused: undefined })}`;
  }
}

function describeEarlierFailure(failed: EarlierFailure): string {
  const { subject, tests, command, how } = failed;
  if (how === 'unfixed') {
    return `a test that was already failing was changed in ${subject}, and the code was not made to pass it: ${titlesOf(tests)}`;
  }
  return how === 'unnamed'
    ? `${subject} was changed${when(failed)}, and with the tests as they were ${nameOf(command)} fails on ${code(failed)}`
    : `${subject} was changed${when(failed)}, and as it was it fails on ${code(failed)}: ${titlesOf(tests)}`;
}

export const TEST_FINDINGS = {
  'tests-lost'(lost: Waivable & { among: 'checks' | 'accepts' }) {
    const who = lost.among === 'checks' ? 'the checks' : 'earlier `accept` commands';
    return failure(`${who} run fewer tests than at the checkpoint; gone: ${titlesOf(lost.tests)}`, waiverFor(lost));
  },
  'tests-skipped': (skipped: Waivable) =>
    failure(`tests that ran at the checkpoint are now skipped: ${titlesOf(skipped.tests)}`, waiverFor(skipped)),
  'tests-replaced': ({ tests }: { tests: TestCase[] }) => fact(`tests were renamed or replaced: ${titlesOf(tests)}`),
  'test-list-gone': ({ command }: { command: Command }) =>
    flag(`the checkpoint's list of tests for ${nameOf(command)} is gone, so a lost test would not show`),

  'earlier-tests-fail': (failed: EarlierFailure) =>
    failure(describeEarlierFailure(failed), {
      evidence: testEvidence(failed.tests.filter(isFailing)) || failed.copy.excerpt,
      log: failed.copy.log,
      ...waiverFor(failed),
    }),
  'rewritten-tests-not-run': ({ subject, doubt, ...edit }: InRound & { subject: string; doubt: Doubt }) =>
    failure(
      `${subject} was changed${when(edit)}, and its earlier version could not be run on ${code(edit)}: ${describeDoubt(doubt)}`,
      { evidence: doubt.copy?.excerpt, log: doubt.copy?.log, waiver: subject },
    ),
  'extended-tests-not-run': ({ paths, doubts, ...edit }: InRound & { paths: string[]; doubts: Doubt[] }) =>
    flag(
      `existing tests were extended, moved or renamed${when(edit)} (${listSome(paths)}), and their earlier versions could not be run on ${code(edit)}: ${[...new Set(doubts.map(describeDoubt))].join('; ')}`,
    ),
  'edited-tests-unused': ({ files }: Pick<Held, 'files'>) =>
    flag(`${describeChanges(files)}, and no command of this audit reports a test there`),

  'earlier-tests-hold': ({ files, remarks }: Held) => fact(`${describeChanges(files)}; ${held(remarks)}`),

  'assertions-changed': ({ files, remarks }: Held) =>
    flag(
      `${describeChanges(files)}${files.some(({ how }) => how === 'edited') ? ', and their assertions changed' : ''}; ${held(remarks)}`,
      { until: { kind: 'undone', paths: files.map(({ path }) => path) } },
    ),

  /** Tests have passed in a scratch copy. Only later stages have a use for that. */
  'copies-work': () => ({}),
  'history-holds': ({ versions }: { versions: number }) =>
    fact(`${count(versions, 'earlier version')} of test files ran on the final code, with no new failure`),
  'history-pruned': ({ round }: { round: number }) =>
    flag(`the tests from before round ${round} were pruned, so they did not run on the final code`),
  'tests-waived'({ waiver: { subject, reason }, covered }: { waiver: Excuse; covered: string[] }) {
    const which = covered.length === 1 && covered[0] === subject ? '' : ` (${clip(listSome(covered, 3), 300)})`;
    return flag(`tests changed under the waiver for ${subject}${which}: ${reason}`);
  },

  'tests-need-change': ({ tests, areNew }: { tests: TestCase[]; areNew: boolean }) =>
    fact(
      `${count(tests.length, areNew ? 'new test' : 'test')} ${tests.length === 1 ? 'fails' : 'fail'} without the change: ${titlesOf(tests)}`,
    ),
  'loading-needs-change': ({ tests }: { tests: TestCase[] }) =>
    fact(`the new tests cannot load without the change: ${titlesOf(tests)}`),
  'command-needs-change': ({ command, timedOut }: { command: Command; timedOut: boolean }) =>
    fact(`${nameOf(command)} ${timedOut ? 'does not finish' : 'fails'} without the change`),
  'tests-in-new-source': ({ path }: { path: string }) =>
    fact(`${path} is new, so the tests in it cannot run without the change`),
  'new-tests-not-tried': () =>
    fact('the new tests could not be tried without the change, since they do not work in a scratch copy'),
  'new-tests-prebuilt': () =>
    fact(
      'the new tests could not be tried without the change, since the policy has no `build` to make its outputs anew',
    ),
  'change-not-shown': () => flag('nothing shows the change: the tests that were added or edited pass without it too'),
  /** Where tests passed before and after, that is what a refactoring looks like. Where there are none, nothing vouches for the step. */
  'accept-passed-before': ({ testsRan }: { testsRan: boolean }) =>
    (testsRan ? fact : flag)('accept passed before any work was done, so it does not show the step'),
};
