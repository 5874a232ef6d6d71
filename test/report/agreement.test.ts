// Reads the same facts back out of every view, and holds them against the folded state.
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FORMAT_VERSION } from '../../src/journal/file.ts';
import { readHistory } from '../../src/journal/history.ts';
import { isUnfinished, mayTakeBack, nextRoundNumber } from '../../src/journal/state.ts';
import { planned } from '../../src/loop/decide/plan.ts';
import { withManagersList } from '../../src/plan/managers-list.ts';
import { verifiedStateAt } from '../../src/recovery/timeline.ts';
import { reportOf } from '../../src/report/run.ts';
import { verifiedAddition } from '../../src/report/verified.ts';
import { callEnding, recorded, viewsOf } from '../support/reports.ts';
import { after, auditOf, checkpointOf, contractOf, opening, round, said, starting } from '../support/states.ts';

const numberIn = (text, pattern) => Number(pattern.exec(text)?.[1]?.replaceAll(',', '') ?? 0);
const howMany = (text, pattern) => text.match(pattern)?.length ?? 0;

const sectionOf = (text, title) => new RegExp(`^### ${title}\\n\\n(?:- .*\\n)*`, 'm').exec(text)?.[0] ?? '';

function expectAgreement({ run, rounds, entries, steps }, report) {
  const { json, status, log, pullRequest, summary, page, usagePage } = viewsOf(report);
  const same = (truth, told) =>
    expect(told).toEqual(Object.fromEntries(Object.keys(told).map((view) => [view, truth])));
  const rows = page.timeline.filter(({ kind }) => kind === 'round');
  const verdicts = (some) => some.map(({ verdict, rolledBack = false }) => [verdict, rolledBack]);

  expect(log).toContain(steps.map(verifiedAddition).join('').trimEnd());
  same(run.status, { json: json.status, page: page.status, status: status.split(' ')[0].toLowerCase() });
  same(run.status === 'complete', { summary: /^Complete/.test(summary), pullRequest: /^Complete/m.test(pullRequest) });
  same(verdicts(rounds), { json: verdicts(json.rounds), page: verdicts(rows) });
  same(
    rounds.flatMap(({ verdict }) => (verdict === 'running' ? [] : verdict.toUpperCase())),
    { log: log.match(/(?<=^## Round \d+ — )\w+/gm) ?? [] },
  );
  same(run.passes, {
    json: json.rounds.filter(({ checkpoint, rolledBack }) => checkpoint && !rolledBack).length,
    status: numberIn(status, /(\d+) of \d+ rounds? passed/),
    pullRequest: howMany(pullRequest, /^- \*\*Round/gm),
    cost: numberIn(pullRequest, /rounds?: (\d+) passed/),
    summary: howMany(/^Passed:\n(?: {2}.*\n)*/m.exec(summary)?.[0] ?? '', /- Round/g),
    changes: howMany(sectionOf(pullRequest, 'What changed'), /^- /gm),
    page: numberIn(page.passes, /^(\d+)/),
  });
  same(rounds.filter(({ rolledBack }) => !rolledBack).length, {
    status: numberIn(status, /\d+ of (\d+) rounds? passed/),
    page: numberIn(page.passes, /of (\d+)/),
  });
  const findings = (text) => text.match(/finding \d+/g) ?? [];
  same(findings(json.findings.join()), {
    ...{ status: findings(status), summary: findings(summary) },
    ...{ pullRequest: findings(pullRequest), page: findings(page.findings.join()) },
  });
  for (const text of [status, summary, pullRequest]) {
    expect(text.includes('All is there')).toBe(Boolean(json.closingMessage?.includes('All is there')));
    expect(text.includes('a commit is missing') || text.includes('A commit is missing')).toBe(
      Boolean(page.branchProblem),
    );
    const [, done, of] = /Plan: (\d+) of (\d+)/.exec(text) ?? [];
    if (run.status === 'complete') expect(done).toBe(of);
  }
  same(run.flagged, {
    json: json.flags.length,
    pullRequest: howMany(sectionOf(pullRequest, 'Flags'), /^- /gm) + report.localFlags.length,
    summary: howMany(/^Flagged:\n(?: {2}.*\n)*/m.exec(summary)?.[0] ?? '', /^ {2}- /gm),
    page: page.flagged,
  });
  same(entries.filter(({ type }) => type === 'reviewed').length, {
    json: json.reviews.length,
    log: howMany(log, /^## Review/gm),
    page: page.timeline.filter(({ title = '' }) => title.startsWith('The review')).length,
  });
  same(howMany(log, /^## Final audit/gm), { page: page.timeline.filter(({ audit }) => audit).length });
  const lastReadings = new Map(entries.flatMap(({ type, turn, tokens }) => (type === 'used' ? [[turn, tokens]] : [])));
  const total = (amounts) => amounts.reduce((sum, amount) => sum + amount, 0);
  expect(json.usage.tokens).toBeGreaterThanOrEqual(total([...lastReadings.values()]));
  expect(usagePage.inSessions).toBeGreaterThanOrEqual(0);
  same(json.usage.tokens, {
    calls: total(usagePage.calls.map(({ usage }) => usage.tokens)) + usagePage.inSessions,
    logsCalls: total(
      log.match(/(?<=^- \d{4}-[^(]*\(|^- Your own sessions: )[\d,]+/gm)?.map((text) => numberIn(text, /(.*)/)) ?? [
        json.usage.tokens,
      ],
    ),
    parts: json.rounds.reduce((sum, { usage }) => sum + usage.tokens, report.usageOutsideRounds.tokens),
    status: numberIn(status, /; ([\d,]+) tokens/),
    log: numberIn(log, /In all: ([\d,]+) tokens/),
    pullRequest: numberIn(pullRequest, /- ([\d,]+) tokens/),
    page: page.usage.tokens,
  });
  if (isUnfinished(run) && !run.pause) {
    same(page.ending !== null, {
      summary: summary.startsWith('NOT complete: the time ran out'),
      pullRequest: pullRequest.startsWith('NOT complete: the time ran out'),
    });
  }
}

test.each(Array.from({ length: FORMAT_VERSION }, (_, at) => at + 1))(
  'the views agree on the stored journal of format %i',
  (format) => {
    const history = readHistory(join(import.meta.dirname, `../fixtures/journal-${format}.jsonl`));
    expectAgreement(history, reportOf(history));
  },
);

const isOpen = (run) => run.status === 'open';
const playing = (verdict, more) => (run) =>
  isOpen(run) && round(nextRoundNumber(run), verdict, { ...contractOf(), ...more });
const audited = (run, more) => ({ type: 'final-audit', audit: auditOf({ tree: run.base.tree, ...more }) });
const reviewing = (verdict) => (run, n) => {
  const subject = { scope: 'final', tree: run.base.tree };
  return [
    { type: 'review-started', agent: `reviewer-${n}`, transcript: null, subject },
    { type: 'reviewed', review: { ...subject, verdict, findings: [`finding ${n}`] } },
  ];
};

/** What may happen between two rounds. Each gives its events, or nothing if the run is in no state for it. */
const MOVES = {
  pass: playing('pass'),
  fail: playing('fail'),
  interrupted: playing('interrupted'),
  investigation: playing('reported', { investigate: true }),
  flag: (_, n) => [{ type: 'flagged', flag: `flag ${n}` }],
  note: (_, n) => [{ type: 'noted', id: `n${n}`, text: 'A note' }],
  callEnds: (_, n) => [callEnding('the time ran out', 'budget', 900 * n)],
  plan: (run, n) => isOpen(run) && planned('manager', run.plan, withManagersList(run, [{ text: `Item ${n}` }], 0)),
  sumUp: (run) => run.status === 'complete' && [{ type: 'summed-up', text: 'All is there.' }],
  takeBack: (run) => mayTakeBack(run) && [{ type: 'taken-back' }],
  offBranch: (run) => isOpen(run) && [{ type: 'off-branch', why: 'a commit is missing' }],
  usage: (run, n) => [
    { type: 'used', role: 'manager', turn: `turn-${n % 3}`, round: run.round?.n ?? null, tokens: 700 * n, seconds: n },
  ],
  finalPass: (run) => isOpen(run) && [audited(run)],
  finalFail: (run) => isOpen(run) && [audited(run, { failures: [{ text: 'it failed' }] })],
  approval: reviewing('pass'),
  veto: reviewing('fail'),
  pause: (run) => isOpen(run) && [{ type: 'paused', pause: { cause: 'ask', why: 'Which?' } }],
  complete: (run) => isOpen(run) && [audited(run), { type: 'completed', checkpoint: checkpointOf(run.base.tree) }],
  speak: ({ status }) => [
    ...(status === 'paused' ? [{ type: 'resumed', branch: 'main' }] : []),
    ...(status === 'complete' ? [{ type: 'reopened' }] : []),
    said,
  ],
  rollback: (run) => [
    {
      ...{ type: 'rolled-back', move: 'rollback', to: 'the baseline', changes: [], changed: 0, regained: [] },
      ...{ saved: run.base, target: run.baseline, standing: verifiedStateAt(after(null, opening()), run, false) },
      dropped: Array.from({ length: run.round?.n ?? 0 }, (_, at) => at + 1),
    },
    { type: 'restored', left: null, complete: false },
  ],
};

test('the views agree on generated journals', () => {
  const moves = fc.array(fc.constantFrom('pass', 'pass', ...Object.keys(MOVES)), { maxLength: 12, size: 'max' });
  const property = fc.property(moves, fc.constantFrom('nothing', 'running', 'abandoned'), (names, last) => {
    const events = [opening()];
    const state = () => recorded(events).history.run;
    for (const [n, name] of names.entries()) events.push(...(MOVES[name](state(), n) || []));
    if (last === 'running' && isOpen(state())) events.push(...starting());
    if (last === 'abandoned' && isUnfinished(state())) events.push({ type: 'abandoned', why: 'It is not needed.' });
    const { history, report } = recorded(events);
    expectAgreement(history, report);
  });
  fc.assert(property, { seed: 21, numRuns: 300 });
});
