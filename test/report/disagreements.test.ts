// Each of these is a point on which two views once told different stories.
import { expect, test } from 'vitest';
import { currentReport } from '../../src/recovery/current-report.ts';
import { auditReport } from '../../src/report/audit.ts';
import { callEnding, recorded, reportAfter, viewsOf } from '../support/reports.ts';
import { auditOf, checkpointOf, contractOf, opening, round, said, starting } from '../support/states.ts';

const viewsAfter = (...events) => viewsOf(reportAfter(opening(), ...events));
const titles = ({ page }) => page.timeline.flatMap(({ title }) => title ?? []);
const doneResult = (outcome) => ({ kind: 'done', name: 'd1', run: 'check all', log: 'd1.log', outcome, exitCode: 1 });
const finalAudit = (more) => ({ type: 'final-audit', audit: auditOf({ tree: 'tree-1', ...more }) });
const rollback = (dropped) => ({
  ...{ type: 'rolled-back', move: 'rollback', to: 'the baseline', dropped, regained: [], changes: [], changed: 0 },
  ...{ saved: checkpointOf('saved'), target: checkpointOf('start') },
});

test.each([
  ['a note', { type: 'noted', id: 'n', text: 'Keep it short.' }, true],
  ['a rollback', rollback([]), true],
  ['a message in a session', said, false],
  ['a further round', round(2, 'pass'), false],
])('after %s, why `run` ended is shown in every view or in none', (_, later, isShown) => {
  const report = reportAfter(opening(), round(1, 'pass'), callEnding('the time ran out', 'budget'), later);
  const { pullRequest, summary, page } = viewsOf(report);
  const told = [report.currentCall?.ending.why, pullRequest, summary, page.ending?.why];
  expect(told.map((text) => /he time ran out/.test(text))).toEqual(Array(4).fill(isShown));
});

test('a final audit that could not run is called a failure nowhere', () => {
  const views = viewsAfter(round(1, 'pass'), finalAudit({ cannotRun: 'no sandbox' }));
  expect(views.status).toContain('Final audit NOT RUN\n  no sandbox');
  expect(views.log).toContain('Final audit — NOT RUN');
  expect(titles(views)).toContain('The final audit could not run');
  expect(views.json.finalAudit).toMatchObject({ passed: false, reasons: ['no sandbox'] });
});

test.each([
  ['pass', 'passed', 'passed the last final audit, but the run did not complete'],
  ['fail', 'failed', 'failed in the final audit'],
])('a criterion that the final audit of an unfinished run saw %s is not "not verified"', (outcome, state, words) => {
  const failures = [{ text: 'another fault', log: 'other.log' }];
  const { page, summary, pullRequest } = viewsAfter(finalAudit({ results: [doneResult(outcome)], failures }));
  expect(page.done[0].state).toBe(state);
  for (const text of [summary, pullRequest]) expect(text).toContain(`\`check all\` (d1, ${words})`);
});

test('the same tree audited anew, after the user required more, is a new final audit in every view', () => {
  const required = { type: 'required', done: [{ id: 'd2', kind: 'done', type: 'run', text: 'more', byUser: true }] };
  const views = viewsAfter(round(1, 'pass'), finalAudit(), finalAudit(), required, finalAudit());
  expect(views.log.match(/^## Final audit/gm)).toHaveLength(2);
  expect(titles(views).filter((title) => title.startsWith('Final audit'))).toHaveLength(2);
});

test('an investigation that was taken back is no longer listed as reported', () => {
  const asked = (n) => round(n, 'reported', { ...contractOf(), step: `Question ${n}`, investigate: true });
  const { summary, pullRequest } = viewsAfter(asked(1), asked(2), rollback([2]));
  expect(summary.match(/Question \d/g)).toEqual(['Question 1']);
  expect(pullRequest).toContain('2 rounds: 1 only investigated, 1 rolled back');
});

test('a round that is still running is among what is not done', () => {
  const { summary, pullRequest } = viewsAfter(starting());
  for (const text of [summary, pullRequest]) expect(text).toContain('Round 1 has no verdict yet (Do it)');
});

test('a flag that no audit raised is on the timeline too', () => {
  const views = viewsAfter({ type: 'flagged', flag: 'a program appeared' });
  expect(views.log).toContain('- Flag: a program appeared');
  expect(views.page.timeline.at(-1)).toMatchObject({ title: 'Flagged', details: ['a program appeared'] });
});

test('a round that died with no word in the journal, and the pause that follows, are in every view', () => {
  const { history } = recorded(opening('max_failures: 1'), starting());
  const store = { history: () => history, latestId: () => history.run.id };
  const views = viewsOf(currentReport({ store }, history.run.id, { all: [] }));
  expect([views.json.status, views.json.rounds[0].verdict]).toEqual(['paused', 'interrupted']);
  expect(views.log).toMatch(/## Round 1 — INTERRUPTED.*timed out.*## Run paused/s);
  expect(titles(views)).toContain('Run paused');
});

test('no test is counted twice when accept repeats part of a check', () => {
  const result = (kind, run, passed) => ({ kind, run, dir: '', tests: { passed, failed: 1, skipped: 0 } });
  const [accept, lint] = [result('accept', 'one file', 2), { kind: 'check', run: 'lint', dir: '' }];
  const counted = (...results) => auditReport(auditOf({ results, failures: [{ text: 'it failed' }] })).tests;
  expect(counted(accept, lint, result('check', 'unit', 10), result('check', 'e2e', 5))).toEqual({
    ...{ passed: 15, failed: 2, skipped: 0 },
  });
  expect(counted(accept, accept, lint)).toEqual({ passed: 2, failed: 1, skipped: 0 });
  expect(counted(lint)).toBeNull();
});

test("a manager that asked before the run opened counts in the whole run's tokens, as in its call's", () => {
  const used = { type: 'used', role: 'executor', turn: 't', round: 1, tokens: 34_400, seconds: 1 };
  const { json, usagePage } = viewsAfter(
    callEnding('it asks', 'idle', 8600),
    round(1, 'pass'),
    used,
    callEnding('', 'settled', 34_400),
  );
  expect([json.usage.tokens, json.usage.roles.manager.tokens, usagePage.inSessions]).toEqual([43_000, 8600, 0]);
});

test('a review of work that was rolled back is marked, and its findings go', () => {
  const subject = { scope: 'final', tree: 'tree-1' };
  const review = [
    { type: 'review-started', agent: 'r', transcript: null, subject },
    { type: 'reviewed', review: { ...subject, verdict: 'pass', findings: ['It leaks'] } },
  ];
  expect(viewsAfter(round(1, 'pass'), review).page.findings).toEqual(['It leaks']);
  const { page } = viewsAfter(round(1, 'pass'), review, rollback([1]));
  expect([page.findings, page.timeline.at(-2).rolledBack, page.passes]).toEqual([
    [],
    true,
    '0 of 0 rounds passed, 1 rolled back',
  ]);
});
