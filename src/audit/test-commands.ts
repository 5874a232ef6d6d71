import { identityOf } from '../journal/results.ts';
import { invocationsIn, isAssignment } from '../system/shell-text/invocations.ts';
import { lineOf } from '../system/shell-text/words.ts';
import { programsOf } from '../toolchains/lookup.ts';
import { hasRun, titleOf } from '../workspace/results/tests.ts';
import type { Pair } from './judge/regression.ts';
import { type ChangedFile, isTestEdit } from './judge/test-files.ts';

const LAUNCHED = String.raw`^((${programsOf('launchers').join('|')}|nx|run-many|turbo|run|exec|-\S+) )*(\S*/)?`;
const READER = /^(test|\[|grep|rg|diff|cmp|cat|ls|wc|head|tail|echo|true|git|jq|sed|awk|find(?!.* -exec))( |$)/;
const LINTER = new RegExp(`${LAUNCHED}(${programsOf('linters').join('|')}|[a-z]+-?lint(-cli2?)?)( |$)`);
/** A script or a target that is called after a linter's job, which a file such as `format_money.py` is not. */
const TASK = new RegExp(
  String.raw`${LAUNCHED}((check|ci)[:-])?(lint|fmt|format|types?|typecheck|eslint|tsc)([:-]\S+|\.(sh|m?js|py))?( |$)|${LAUNCHED}build( |$)`,
);
/** In a task's name or folder, or as a further task. */
const TESTS = /(?<![a-z])(tests?|specs?|e2e)(?![a-z])/;

const onlyReads = (command: string) =>
  READER.test(command) ||
  (LINTER.test(command) && !TESTS.test(LINTER.exec(command)?.[0] ?? '')) ||
  (TASK.test(command) && !TESTS.test(command.split(' -- ')[0] as string));

/** The commands in shell text that are not known to only read or lint, each on one line. */
export const commandsThatMayTest = (run: string): string[] =>
  invocationsIn(run)
    .filter((invocation) => !isAssignment(invocation))
    .map(({ words }) => lineOf(words))
    .filter((command) => !onlyReads(command));

/** Linters and the like judge how the earlier tests were written, which says nothing of the new code's behaviour. */
export const runsNoTests = (run: string): boolean => commandsThatMayTest(run).length === 0;

/** The commands that can tell something about the earlier tests, with none that repeats another's tests. */
export function worthReplaying(pairs: Pair[], files: ChangedFile[]): Pair[] {
  const added = files.filter(({ before }) => !before).map(({ path }) => path);
  const namesOnlyAdded = (run: string) =>
    added.some((path) => run.includes(path)) && !files.some((file) => isTestEdit(file) && run.includes(file.path));
  const seen = new Set<string>();
  const checksFirst = pairs.toSorted(
    (first, second) => Number(second.now.kind === 'check') - Number(first.now.kind === 'check'),
  );
  return checksFirst.filter(({ now, before }) => {
    if (before?.gap === 'no-tests') return false;
    const tells = now.tests
      ? now.list.some((test) => hasRun(test) && (now.kind === 'check' || !added.includes(test.file)))
      : now.outcome === 'pass' && !runsNoTests(now.run) && !namesOnlyAdded(now.run);
    const covers = now.tests ? now.list.map(titleOf) : [identityOf(now)];
    if (!tells || (now.kind !== 'check' && covers.every((title) => seen.has(title)))) return false;
    for (const title of covers) seen.add(title);
    return true;
  });
}
