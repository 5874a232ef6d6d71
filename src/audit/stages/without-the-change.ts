// Whether a round's tests show its change: run on the code as it was, one of them should fail.

import { commandOf } from '../../journal/results.ts';
import { count } from '../../system/text.ts';
import { languageOf } from '../../toolchains/lookup.ts';
import type { Auditor } from '../../workspace/auditor.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { observe } from '../../workspace/results/lists.ts';
import { hasRun, type TestCase, titleOf, titlesOf } from '../../workspace/results/tests.ts';
import { runInCopy } from '../execute/copy.ts';
import { unsharedFailures } from '../judge/comparison.ts';
import { type Findings, nameOf } from '../judge/findings.ts';
import { inlineTests, mayHoldInlineTests } from '../judge/inline.ts';
import type { Pair } from '../judge/regression.ts';
import { type ChangedFile, isSource } from '../judge/test-files.ts';
import { AS_IT_IS, unchangedVariant, type Variant } from '../judge/variant.ts';
import { concerning, type Focus, listedBy } from '../selection.ts';

export interface Showing {
  auditor: Auditor;
  tree: string;
  files: ChangedFile[];
  /** Whether a scratch copy has been seen to work in this audit. */
  copiesWork: boolean;
}

const MISSES_A_FILE = /ENOENT|no such file|FileNotFound|\bgit\b/i;

/** The old code may hang on a test of the fix for just that. */
const patienceFor = ({ timeout, ms }: Observed) => Math.min(timeout, Math.max(120, Math.ceil(ms / 100)));

const gainsInlineTests = ({ path, isTest, before, after }: ChangedFile) =>
  !isTest && ![inlineTests(path, before?.text), ''].includes(inlineTests(path, after?.text));

function changesCode({ path, isTest, before, after }: ChangedFile): boolean {
  const codeOf = (text = '') => text.replace(inlineTests(path, text), '').trim();
  return !isTest && isSource(path) && (!mayHoldInlineTests(path) || codeOf(before?.text) !== codeOf(after?.text));
}

/** Undefined unless the round changed source and also added or edited tests. */
export async function showChange(showing: Showing, pairs: Pair[]): Promise<Partial<Findings> | undefined> {
  const { files } = showing;
  const touched = files.filter((file) => (file.isTest && file.after) || gainsInlineTests(file));
  if (touched.length === 0 || pairs.length === 0 || !files.some(changesCode)) return undefined;

  // A test that a runner lists says more than a fixture, and can be run alone.
  const listed = touched.filter(
    ({ path }) => pairs.some((pair) => listedBy(pair).has(path)) || languageOf(path)?.unitOf,
  );
  const paths = (listed.length > 0 ? listed : touched).map(({ path }) => path);
  let told = false;
  for (const { pair, run } of concerning(showing.auditor.project.repo, showing.tree, pairs, paths, files)) {
    const evidence = await run(
      (focus) => onOldCode(showing, pair, focus),
      (found) => found !== undefined,
    );
    if (evidence) return { facts: [evidence] };
    told ||= evidence === '';
  }
  const born = touched.find(({ isTest, before }) => !isTest && !before);
  if (born) return { facts: [`${born.path} is new, so the tests in it cannot run without the change`] };
  if (!told)
    return { facts: ['the new tests could not be tried without the change, since they do not work in a scratch copy'] };
  return { flags: ['nothing shows the change: the tests that were added or edited pass without it too'] };
}

/** The evidence; empty if the tests pass on the old code, and undefined if the copy tells nothing. */
async function onOldCode(
  { auditor, tree, files, copiesWork }: Showing,
  pair: Pair,
  focus: Focus,
): Promise<string | undefined> {
  const { now } = pair;
  const run = async (variant: Variant) => {
    const copy = { tree, variant: focus.narrow(variant), paths: files.map(({ path }) => path) };
    const result = await runInCopy(auditor, { ...commandOf(now), timeout: patienceFor(now) }, copy);
    return result && observe(auditor.logs, result);
  };
  const old = await run(unchangedVariant(files));
  if (!old || (!focus.reached(old) && old.outcome !== 'timeout')) return undefined;
  let failing = unsharedFailures(old.list, now.list);
  const stopped = old.outcome !== 'pass' && now.outcome === 'pass' && (old.gap !== undefined || !old.tests);
  if (failing.length === 0 && !stopped) return '';

  // They may fail for being in a copy. If other tests pass there and no file is missed, that is too unlikely for a run.
  const othersPass = copiesWork || old.list.some(({ status }) => status === 'passed');
  if (!othersPass || failing.some(({ message = '' }) => MISSES_A_FILE.test(message))) {
    const control = await run(AS_IT_IS);
    if (!control || (control.outcome !== 'pass' && !control.list.some(hasRun))) return undefined;
    failing = unsharedFailures(failing, control.list);
    if (failing.length === 0 && !stopped) return undefined;
  }
  if (failing.length > 0) return describe(failing, pair);
  return `${nameOf(now)} ${old.outcome === 'timeout' ? 'does not finish' : 'fails'} without the change`;
}

function describe(failing: TestCase[], { before }: Pair): string {
  const named = failing.filter(({ status }) => status === 'failed');
  if (named.length === 0) return `the new tests cannot load without the change: ${titlesOf(failing)}`;
  const known = new Set(before?.list.map(titleOf));
  const fresh = named.filter((test) => !known.has(titleOf(test)));
  const shown = fresh.length > 0 ? fresh : named;
  const noun = fresh.length > 0 && before ? 'new test' : 'test';
  return `${count(shown.length, noun)} ${shown.length === 1 ? 'fails' : 'fail'} without the change: ${titlesOf(shown)}`;
}
