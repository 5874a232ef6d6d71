import { appendFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { NO_PLAN, revisionOf } from '../../src/plan/plan.ts';
import { withUsersEdits } from '../../src/plan/users-edits.ts';
import { findProject } from '../../src/project/project.ts';
import { finalAuditView } from '../../src/web/server/round-view.ts';
import { runView } from '../../src/web/server/run-view.ts';
import { Runs } from '../../src/web/server/runs.ts';
import { Fixture } from '../support/fixture.ts';
import { sketchRun } from '../support/sketched-run.ts';

afterEach(() => vi.useRealTimers());

async function watched() {
  const fixture = new Fixture();
  const run = await sketchRun(fixture);
  const project = await findProject(fixture.repo);
  return { run, project, runs: new Runs(project), replays: vi.spyOn(project.store, 'history') };
}

test('polls replay a journal only when it has changed, and a damaged one only once', async () => {
  const { run, runs, replays } = await watched();
  const poll = () => [runs.summaries()[0], runs.latest()][0];
  const { version } = poll();
  runs.report(run.id);
  expect([poll().version, replays.mock.calls.length]).toEqual([version, 1]);

  await run.rounds({});
  expect(poll().version).not.toBe(version);
  expect([poll().rounds, replays.mock.calls.length]).toEqual([1, 2]);

  appendFileSync(run.store.journal(run.id), 'nonsense\n');
  expect([poll().status, poll().status, replays.mock.calls.length]).toEqual(['damaged', 'damaged', 3]);
});

test('a round that dies without a word in the journal stops showing as running', async () => {
  const { run, runs } = await watched();
  await run.start({}, Date.now() + 600_000);
  const { version } = runs.summaries()[0];
  expect(runs.report(run.id).rounds[0].verdict).toBe('running');
  vi.setSystemTime(Date.now() + 601_000);
  expect(runs.summaries()[0].version).not.toBe(version);
  expect(runs.report(run.id).rounds[0].verdict).toBe('interrupted');
});

test('a done criterion shows as passed only on a final audit that still stands', async () => {
  const { run, runs } = await watched();
  const states = () => runView(runs.report(run.id)).done.map(({ state }) => state);
  const finalAudit = (sketch, result = {}) => {
    const audit = run.auditOf(sketch);
    const results = [{ ...audit.results[0], kind: 'done', name: 'd1', ...result }];
    return run.record({ type: 'final-audit', audit: { ...audit, results } });
  };
  await run.rounds({});
  expect(states()).toEqual(['pending', 'pending']);
  await finalAudit({ failure: 'it ran no test' }, { outcome: 'pass' });
  expect(states()).toEqual(['failed', 'pending']);
  await finalAudit({});
  expect(states()).toEqual(['passed', 'pending']);
  await run.rounds({});
  expect(states()).toEqual(['pending', 'pending']);
  const { base } = await finalAudit({});
  await run.record({ type: 'completed', checkpoint: base });
  expect(states()).toEqual(['passed', 'judged']);
});

test('a repeated final audit is shown once, and each one that is shown leads to its own results', async () => {
  const { run, project, runs } = await watched();
  const audits = [{}, {}, { failure: 'a flaky test' }, {}].map((sketch) => run.auditOf(sketch));
  await run.record(...audits.map((audit) => ({ type: 'final-audit', audit })));
  const report = runs.report(run.id);
  const shown = runView(report).timeline.filter(({ audit }) => audit);
  expect(
    shown.map(({ tone, audit }) => [tone, finalAuditView(report, project.store.logs(run.id), audit).commands[0].log]),
  ).toEqual([
    ['good', 'check-1.log'],
    ['bad', 'check-3.log'],
    ['good', 'check-4.log'],
  ]);
});

test("a run shows its plan, and the user's changes to it", async () => {
  const { run, project, runs } = await watched();
  const view = () => runView(runs.report(run.id));
  expect(view().plan.items).toEqual([]);
  const entries = [{ text: 'Start', ticked: true }, { text: 'Finish' }];
  const revision = revisionOf(NO_PLAN, withUsersEdits(NO_PLAN, [], { file: 'PLAN.md', entries }, 0));
  await project.store.record(run.id, { type: 'planned', by: 'user', revision });
  expect(view().plan).toMatchObject({ progress: '1 of 2', items: [{ state: 'done' }, { id: 'p2', state: 'open' }] });
  expect(view().timeline.at(-1)).toMatchObject({ title: 'You changed the plan', details: ['p1, p2'] });
});
