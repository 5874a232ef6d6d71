import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseContract } from '../../../src/config/contract.ts';
import { nextRoundNumber } from '../../../src/journal/state.ts';
import { admit } from '../../../src/loop/decide/admission.ts';
import { approachGate } from '../../../src/loop/decide/gate.ts';
import { closedBy } from '../../../src/loop/decide/plan.ts';
import { recapOf } from '../../../src/loop/session/session-start.ts';
import { itemsOf, NO_PLAN } from '../../../src/plan/plan.ts';
import { withUsersEdits } from '../../../src/plan/users-edits.ts';
import { destinationOf } from '../../../src/recovery/destination.ts';
import { readTimeline } from '../../../src/recovery/timeline.ts';
import { after, auditOf, checkpointOf, contractOf, opened, opening, round, said, TURN } from '../../support/states.ts';

const usersPlan = (...texts) =>
  withUsersEdits(NO_PLAN, [], { file: 'PLAN.md', entries: texts.map((text) => ({ text })) }, 0);
const pinned = (...texts) => after(null, { ...opening(), plan: usersPlan(...texts) });
const admitted = (run, more) =>
  admit(run, { contract: contractOf(more), turn: TURN, branch: 'main', unattended: false });
const states = (run) => itemsOf(run).map(({ id, state, text }) => `${id} ${state} ${text}`);

/** The events of a round whose contract has these keys. */
function events(run, more, verdict = 'pass') {
  const contract = contractOf(more);
  const admission = admitted(run, more);
  expect(admission.answer.refuse).toBeUndefined();
  const [sealed, ...rest] = round(nextRoundNumber(run), verdict, contract);
  const closes = closedBy(after(run, admission.events), contract);
  return [...admission.events, { ...sealed, seal: { ...sealed.seal, closes } }, ...rest];
}
const play = (run, ...args) => after(run, events(run, ...args));

const exit = (run, retire = [], more = {}) =>
  approachGate(run, { exit: { stop: 'done', why: '', retire, waivers: [] }, turn: TURN, branch: 'main', ...more });

test.each([
  'plan: [Parse it, "Fix: the cache"]',
  'plan:\n  - Parse it\n  - Fix: the cache',
  'plan: |\n  1. Parse it\n  - [x] Fix: the cache',
  'plan:\n  - |\n    Parse\n    it\n  - p7: "Fix: the cache"',
  'plan:\n  - {id: p1, text: Parse it}\n  - {text: "Fix: the cache"}',
  'plan:\n  p1: Parse it\n  p2: "Fix: the cache"',
])("a manager's list is read from %j", (more) => {
  for (const closes of ['[p2]', 'p2', 'P2, p2', '["fix: the cache"]', '\n  - p2: the cache']) {
    expect(states(play(opened(), `${more}\ncloses: ${closes}`))).toEqual([
      'p1 open Parse it',
      'p2 done Fix: the cache',
    ]);
  }
});

test("a manager revises its own open items, and neither what is done nor what is the user's", () => {
  let run = play(pinned('Ship'), 'plan: [Parse the file, Cache it, Write docs, Tidy, Ship]\ncloses: p2');
  run = play(run, 'plan: [Benchmark, Write the docs, "p3: Keep results"]', 'fail');
  expect(states(run)).toEqual([
    'p1 open Ship',
    'p2 done Parse the file',
    'p5 dropped Tidy',
    'p6 open Benchmark',
    'p4 open Write the docs',
    'p3 open Keep results',
  ]);
  expect(states(play(run, 'plan: ["p2: Parse every format"]'))).toContain('p2 open Parse every format');
});

test.each([
  ['closes: [p9]', /`closes` names "p9".*\n- p1: Test/],
  ['closes: [Test]', /Several items say "Test"/],
  ['plan: [p9]', /`plan` names "p9"/],
  ['plan: ["p1: Do less"]', /only they can reword it/],
  ['retire: {p1: too hard}', /only after the user has spoken/],
  ['retire: {p9: gone}', /`retire` names "p9"/],
  ['closes: p1\nretire: {p1: both}', /both `closes` and `retire`/],
])('%j is refused', (more, words) => {
  expect(admitted(pinned('Test', 'Test'), more)).toMatchObject({
    events: [],
    answer: { refuse: expect.stringMatching(words) },
  });
});

test('an investigation closes nothing', () => {
  expect(() => parseContract('investigate: Why?\ncloses: [p1]')).toThrow('`closes` has no place beside `investigate`');
});

test("the user's open items hold the run until they close, or are dropped once the user has spoken", () => {
  const run = play(play(pinned('One', 'Two'), 'closes: p1\nplan: [Mine]'), 'closes: p2', 'fail');
  const drop = [{ subject: 'p2', reason: 'not wanted' }];
  expect(exit(run).answer.refuse).toMatch(/1 open item.\n- p2: Two\nRun a round/);
  expect(exit(run, drop).answer.refuse).toContain('only after the user has spoken');
  expect(exit(run, [], { unattended: true })).toEqual({ events: [], answer: {} });
  const held = [1, 2, 3].reduce((state) => after(state, exit(state).events), run);
  expect(after(held, exit(held).events).status).toBe('paused');
  const completion = [
    { type: 'final-audit', audit: auditOf() },
    { type: 'completed', checkpoint: checkpointOf('work') },
  ];
  expect(() => after(run, completion)).toThrow("no item of the user's plan open");

  const spoken = after(run, said);
  expect(exit(spoken, drop).audit).toBe(true);
  expect(after(spoken, exit(spoken, drop).events, completion)).toMatchObject({
    status: 'complete',
    flags: ['final audit: retired p2: not wanted'],
  });
});

test('a fresh manager gets the first open items of 500, and the state does not grow with revisions', () => {
  const texts = Array.from({ length: 500 }, (_, n) => `Item ${n + 1} ${'é'.repeat(200)}`);
  const recap = recapOf(play(pinned(...texts), 'closes: p1, p3'), 'ours', [], 'logs');
  expect(recap).toMatch(/2 of 500 done.*\n- p2: Item 2 .*\n- p4: Item 4 [\s\S]*\n- and 4\d\d more/);
  expect(Buffer.byteLength(recap)).toBeLessThan(2200);
  let run = opened('max_rounds: 500');
  for (let n = 0; n < 60; n++) run = play(run, `plan: [${String.fromCodePoint(0x4e00 + n)}]`);
  expect(run.plan).toMatchObject({ ids: 60, items: { length: 51 } });
});

test('an item is done exactly while a round that closed it has passed and is not rolled back', () => {
  const ids = ['p1', 'p2', 'p3', 'p4'];
  const move = fc.oneof(
    fc.record({ verdict: fc.constantFrom('pass', 'pass', 'fail', 'blocked', 'interrupted'), closes: fc.subarray(ids) }),
    fc.record({ move: fc.constantFrom('rollback', 'undo', 'redo'), pick: fc.nat() }),
  );
  fc.assert(
    fc.property(fc.array(move, { maxLength: 14, size: 'max' }), (moves) => {
      const journal = [{ ...opening(), plan: usersPlan('a', 'b', 'c', 'd') }];
      const replay = (_id, visit) =>
        journal.reduce((before, entry) => {
          const run = after(before, entry);
          visit(entry, before, run);
          return run;
        }, null);
      const passed = new Map();
      let line = readTimeline({ replay }, 'id');
      for (const { verdict, closes, move, pick } of moves) {
        const { run } = line.now;
        if (verdict) {
          if (verdict === 'pass') passed.set(nextRoundNumber(run), closes);
          journal.push(...events(run, `closes: [${closes}]`, verdict));
        } else if (move === 'rollback' || line[move].length > 0) {
          const rounds = [null, ...line.passed.keys()];
          const { verified, ...to } = destinationOf(line, { move, round: rounds[pick % rounds.length] });
          journal.push(
            { ...to, type: 'rolled-back', move, saved: run.base, standing: verified },
            { type: 'restored', left: null },
          );
        }
        line = readTimeline({ replay }, 'id');
        const { now } = line;
        const closer = (id) => now.rounds.findLast((n) => passed.get(n)?.includes(id)) ?? null;
        expect(itemsOf(now.run).map(({ state, round }) => [state, round])).toEqual(
          ids.map((id) => [closer(id) ? 'done' : 'open', closer(id)]),
        );
      }
    }),
    { seed: 14, numRuns: 60 },
  );
});
