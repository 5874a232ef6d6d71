// Whether a round's tests show its change: run on the code as it was, one of them should fail.

import { commandOf } from '../../journal/results.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';
import { languageOf } from '../../toolchains/lookup.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { observe } from '../../workspace/results/lists.ts';
import { hasRun, titleOf } from '../../workspace/results/tests.ts';
import { runInCopy } from '../copies.ts';
import { type Finding, hasFailure } from '../findings/findings.ts';
import { unsharedFailures } from '../judge/comparison.ts';
import { inlineTests, mayHoldInlineTests } from '../judge/inline.ts';
import type { Pair } from '../judge/regression.ts';
import { type ChangedFile, isSource } from '../judge/test-files.ts';
import { AS_IT_IS, unchangedVariant, type Variant } from '../judge/variant.ts';
import { concerning, type Focus, hasRunTests, listedBy } from '../selection.ts';
import type { Facts, Stage } from '../stage.ts';
import { worthReplaying } from '../test-commands.ts';

const NOT_TRIED: Finding = { kind: 'new-tests-not-tried' };
const NOT_SHOWN: Finding = { kind: 'change-not-shown' };

const MISSES_A_FILE = /ENOENT|no such file|FileNotFound|\bgit\b/i;

/** The old code may hang on a test of the fix for just that. */
const patienceFor = ({ timeout, ms }: Observed) => Math.min(timeout, Math.max(120, Math.ceil(ms / 100)));

const gainsInlineTests = ({ path, isTest, before, after }: ChangedFile) =>
  !isTest && ![inlineTests(path, before?.text), ''].includes(inlineTests(path, after?.text));

function changesCode({ path, isTest, before, after }: ChangedFile): boolean {
  const codeOf = (text = '') => text.replace(inlineTests(path, text), '').trim();
  return !isTest && isSource(path) && (!mayHoldInlineTests(path) || codeOf(before?.text) !== codeOf(after?.text));
}

export const withoutTheChange: Stage = async (facts, found) => {
  const { round, branch } = facts.rules;
  if (!(round || branch) || hasFailure(found) || facts.byAgents.length === 0) return [];
  const shown = await showChange(
    facts,
    found.some(({ kind }) => kind === 'copies-work'),
  );
  // With no command to build them anew, a copy has the outputs that were made of the changed code.
  const isPrebuilt = !facts.auditor.build && facts.ignored?.areBuilt;
  if (shown) return [shown === NOT_SHOWN && isPrebuilt ? { kind: 'new-tests-prebuilt' } : shown];
  return round?.passedBefore ? [{ kind: 'accept-passed-before', testsRan: facts.tests.pairs.some(hasRunTests) }] : [];
};

/** Undefined unless the round changed source and also added or edited tests. */
async function showChange(facts: Facts, copiesWork: boolean): Promise<Finding | undefined> {
  const { files, own } = facts.tests;
  const pairs = worthReplaying(own, []);
  const touched = files.filter((file) => (file.isTest && file.after) || gainsInlineTests(file));
  if (touched.length === 0 || pairs.length === 0 || !files.some(changesCode)) return undefined;

  // A test that a runner lists says more than a fixture, and can be run alone.
  const listed = touched.filter(
    ({ path }) => pairs.some((pair) => listedBy(pair).has(path)) || languageOf(path)?.unitOf,
  );
  const paths = (listed.length > 0 ? listed : touched).map(({ path }) => path);
  let outcome: Finding = NOT_TRIED;
  for (const { pair, run } of concerning(facts.auditor.project.repo, facts.tree, pairs, paths, files)) {
    const finding = await run(
      (focus) => onOldCode(facts, copiesWork, pair, focus),
      (result) => result !== NOT_TRIED,
    );
    if (finding === NOT_SHOWN) outcome = NOT_SHOWN;
    else if (finding !== NOT_TRIED) return finding;
  }
  const newSource = touched.find(({ isTest, before }) => !isTest && !before);
  return newSource ? { kind: 'tests-in-new-source', path: newSource.path } : outcome;
}

async function onOldCode(
  { auditor, tree, tests: { files } }: Facts,
  copiesWork: boolean,
  pair: Pair,
  focus: Focus,
): Promise<Finding> {
  const { now } = pair;
  const run = async (variant: Variant) => {
    const copy = { tree, variant, only: focus.only, paths: files.map(({ path }) => path) };
    const result = await runInCopy(auditor, { ...commandOf(now), timeout: patienceFor(now) }, copy);
    return result && observe(auditor.logs, result);
  };
  const old = await run(unchangedVariant(files));
  if (!old || (!focus.reached(old) && old.outcome !== 'timeout')) return NOT_TRIED;
  let failing = unsharedFailures(old.list, now.list);
  const stopped = old.outcome !== 'pass' && now.outcome === 'pass' && (old.gap !== undefined || !old.tests);
  if (failing.length === 0 && !stopped) return NOT_SHOWN;

  // They may fail for being in a copy. If other tests pass there and no file is missed, that is too unlikely for a run.
  const othersPass = copiesWork || old.list.some(({ status }) => status === 'passed');
  if (!othersPass || failing.some(({ message = '' }) => MISSES_A_FILE.test(message))) {
    const control = await run(AS_IT_IS);
    if (!control || (control.outcome !== 'pass' && !control.list.some(hasRun))) return NOT_TRIED;
    failing = unsharedFailures(failing, control.list);
    if (failing.length === 0 && !stopped) return NOT_TRIED;
  }
  if (failing.length > 0) return shownBy(failing, pair);
  return { kind: 'command-needs-change', command: now, timedOut: old.outcome === 'timeout' };
}

function shownBy(failing: TestCase[], { before }: Pair): Finding {
  const named = failing.filter(({ status }) => status === 'failed');
  if (named.length === 0) return { kind: 'loading-needs-change', tests: failing };
  const known = new Set(before?.list.map(titleOf));
  const fresh = named.filter((test) => !known.has(titleOf(test)));
  return {
    kind: 'tests-need-change',
    tests: fresh.length > 0 ? fresh : named,
    areNew: fresh.length > 0 && before !== undefined,
  };
}
