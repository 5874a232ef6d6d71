import { appendFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { NO_PLAN, revisionOf } from '../../src/plan/plan.ts';
import { withUsersEdits } from '../../src/plan/users-edits.ts';
import { findProject } from '../../src/project/project.ts';
import { testsOf } from '../../src/web/server/audit-view.ts';
import { Histories } from '../../src/web/server/histories.ts';
import { finalAuditView } from '../../src/web/server/round-view.ts';
import { runView } from '../../src/web/server/run-view.ts';
import { Fixture } from '../support/fixture.ts';
import { sketchRun } from '../support/sketched-run.ts';

afterEach(() => vi.useRealTimers());

async function watched() {
  const fixture = new Fixture();
  const run = await sketchRun(fixture);
  const project = await findProject(fixture.repo);
  return { run, project, histories: new Histories(project), replays: vi.spyOn(project.store, 'history') };
}

test('polls replay a journal only when it has changed, and a damaged one only once', async () => {
  const { run, histories, replays } = await watched();
  const poll = () => [histories.summaries()[0], histories.latest()][0];
  const { version } = poll();
  histories.of(run.id);
  expect([poll().version, replays.mock.calls.length]).toEqual([version, 1]);

  await run.rounds({});
  expect(poll().version).not.toBe(version);
  expect([poll().rounds, replays.mock.calls.length]).toEqual([1, 2]);

  appendFileSync(run.store.journal(run.id), 'nonsense\n');
  expect([poll().status, poll().status, replays.mock.calls.length]).toEqual(['damaged', 'damaged', 3]);
});

test('a round that dies without a word in the journal stops showing as running', async () => {
  const { run, histories } = await watched();
  await run.start({}, Date.now() + 600_000);
  const { version } = histories.summaries()[0];
  expect(histories.of(run.id).rounds[0].verdict).toBe('running');
  vi.setSystemTime(Date.now() + 601_000);
  expect(histories.summaries()[0].version).not.toBe(version);
  expect(histories.of(run.id).rounds[0].verdict).toBe('interrupted');
});

test('a done criterion shows as passed only on a final audit that still stands', async () => {
  const { run, histories } = await watched();
  const states = () => runView(histories.of(run.id)).done.map(({ state }) => state);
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
  const { run, project, histories } = await watched();
  const audits = [{}, {}, { failure: 'a flaky test' }, {}].map((sketch) => run.auditOf(sketch));
  await run.record(...audits.map((audit) => ({ type: 'final-audit', audit })));
  const history = histories.of(run.id);
  const shown = runView(history).timeline.filter(({ audit }) => audit);
  expect(shown.map(({ tone, audit }) => [tone, finalAuditView(project, history, audit).commands[0].log])).toEqual([
    ['good', 'check-1.log'],
    ['bad', 'check-3.log'],
    ['good', 'check-4.log'],
  ]);
});

test('the chart counts no test twice when accept repeats part of a check', () => {
  const result = (kind, run, passed) => ({ kind, run, dir: '', tests: { passed, failed: 1, skipped: 0 } });
  const [accept, lint] = [result('accept', 'one file', 2), { kind: 'check', run: 'lint', dir: '' }];
  const results = [accept, lint, result('check', 'unit', 10), result('check', 'e2e', 5)];
  expect(testsOf({ results })).toEqual({ passed: 15, failed: 2, skipped: 0 });
  expect(testsOf({ results: [accept, accept, lint] })).toEqual({ passed: 2, failed: 1, skipped: 0 });
  expect(testsOf({ results: [lint] })).toBeNull();
});

test("a run shows its plan, and the user's changes to it", async () => {
  const { run, project } = await watched();
  const view = () => runView(project.store.history(run.id));
  expect(view().plan).toBeNull();
  const entries = [{ text: 'Start', ticked: true }, { text: 'Finish' }];
  const revision = revisionOf(NO_PLAN, withUsersEdits(NO_PLAN, [], { file: 'PLAN.md', entries }, 0));
  await project.store.record(run.id, { type: 'planned', by: 'user', revision });
  expect(view().plan).toMatchObject({ progress: '1 of 2', items: [{ state: 'done' }, { id: 'p2', state: 'open' }] });
  expect(view().timeline.at(-1)).toMatchObject({ title: 'You changed the plan', details: ['p1, p2'] });
});
