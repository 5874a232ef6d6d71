import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyRollback, planRollback } from '../../src/recovery/rollback.ts';
import { attempt } from '../../src/system/errors.ts';
import { Fixture } from '../support/fixture.ts';
import { applyEdit, edits, gitState, overlaps, unignored } from '../support/random-tree.ts';
import { filesOf, filesOfTree, RecordedRun, undoRollback } from '../support/recorded-run.ts';

const story = fc.record({
  before: edits(5),
  keptBy: fc.constantFrom('nothing', 'the index', 'a commit'),
  during: edits(2),
  verdict: fc.constantFrom('pass', 'fail'),
});

const lookAt = (fixture) => ({ files: filesOf(fixture.repo), ...unignored(fixture) });

async function holdsItsPromise({ before, keptBy, during, verdict }) {
  const fixture = new Fixture({ '.gitignore': '*.log\n', '.gitattributes': '* text=auto ident\n' });
  fixture.write({ '.gitignore': 'stashed' });
  fixture.git('stash', '-q');
  for (const edit of before) applyEdit(fixture, edit);
  // Git refuses a nested repository in some places, and adds the rest.
  if (keptBy !== 'nothing') attempt(() => fixture.git('add', '-A', '--ignore-errors'));
  if (keptBy === 'a commit') fixture.git('commit', '-q', '--allow-empty', '-m', 'Work');
  const run = await RecordedRun.open(fixture);
  const start = lookAt(fixture);
  await run.round(verdict, () => {
    for (const edit of during) applyEdit(fixture, edit);
  });
  const [edited, gitBefore] = [lookAt(fixture), gitState(fixture.repo)];

  const plan = await planRollback(run.project, 0);
  const { saved, warnings } = await applyRollback(run.project, plan);
  const back = lookAt(fixture);
  const touched = Object.keys({ ...edited.files, ...back.files }).filter(
    (name) => edited.files[name] !== back.files[name],
  );
  const wasIgnored = (name) => !start.seen.has(name) && (name in start.files || !edited.seen.has(name));
  expect(touched.filter(wasIgnored), 'ignored, and touched').toEqual([]);

  const kept = saved ? filesOfTree(fixture, saved) : {};
  expect(
    touched.filter((name) => kept[name] !== edited.files[name]),
    'changed, and not saved',
  ).toEqual([]);

  const stayed = Object.keys(back.files).filter((name) => !start.seen.has(name));
  const inTheWay = [...stayed, ...gitBefore.map(([name]) => name)];
  const isNamed = [...plan.warnings, ...warnings].some((warning) => /[Ii]gnored/.test(warning));
  // The rules above a nested repository hold in it too, unless it is a submodule.
  const isNested = (name) => start.nested.some((top) => name.startsWith(top));
  // So do the rules of the last checkpoint.
  const isHidden = (name) => verdict === 'pass' && name in edited.files && !edited.seen.has(name);
  const isExcused = (name) =>
    isNamed && (isNested(name) || isHidden(name) || inTheWay.some((other) => overlaps(name, other)));
  const missing = [...start.seen].filter((name) => back.files[name] !== start.files[name]);
  expect(
    missing.filter((name) => !isExcused(name)),
    'not restored',
  ).toEqual([]);
  expect(
    stayed.filter((name) => !wasIgnored(name) && back.seen.has(name) && !isNamed),
    'not removed',
  ).toEqual([]);
  expect(gitState(fixture.repo)).toEqual(gitBefore);

  if (saved) await undoRollback(run.project);
  expect(filesOf(fixture.repo), 'after the undo').toEqual(edited.files);
  expect(gitState(fixture.repo)).toEqual(gitBefore);
  rmSync(fixture.dir, { recursive: true });
}

/** Set these for a longer search than CI's. */
const [seed, numRuns] = [Number(process.env.LH_SEED ?? 4), Number(process.env.LH_RUNS ?? 8)];

test(
  'a rollback spares ignored files and git, saves what it changes, restores the rest, and can be undone',
  { timeout: numRuns * 30_000 },
  () => fc.assert(fc.asyncProperty(story, holdsItsPromise), { seed, numRuns, endOnFailure: true }),
);
