import { describe, expect, test } from 'vitest';
import { approachGate, overtaken, passGate } from '../../../src/loop/decide/gate.ts';
import { carriedFlags, finalRules } from '../../../src/loop/decide/rules.ts';
import {
  after,
  auditOf,
  checkpointOf,
  contractOf,
  opened,
  round,
  starting,
  TURN,
  typesOf,
} from '../../support/states.ts';

const passed = (policy) => after(opened(policy), round(1, 'pass'));
const exit = (stop, more = {}) => ({ stop, why: 'A reason', retire: [], waivers: [], ...more });
const approach = (run, facts = {}) =>
  approachGate(run, { turn: TURN, branch: 'main', reviewerAtWork: false, unattended: false, ...facts });
const LATER = { ...TURN, id: 'turn-2' };

describe('a manager that ends its turn', () => {
  test('meets no gate in a turn that ran no round, unless it says `done`', () => {
    expect(approach(passed(), { turn: LATER })).toEqual({ events: [], answer: {} });
    const joining = approach(passed(), { turn: LATER, exit: exit('done') });
    expect([typesOf(joining), joining.audit]).toEqual([['joined'], true]);
  });

  test.each(['blocked', 'ask'])('is let go with `%s`, even in the middle of a round', (stop) => {
    const run = after(opened(), starting());
    const { events, answer } = approach(run, { exit: exit(stop) });
    expect(answer.refuse).toBeUndefined();
    expect(after(run, events)).toMatchObject({
      pause: { cause: stop, why: 'A reason' },
      round: { verdict: 'interrupted' },
    });
  });

  test.each([
    ['an executor is at work', after(opened(), starting()), {}, /executor of round 1 is still at work/],
    ['a reviewer is at work', passed(), { reviewerAtWork: true }, /reviewer is still at work/],
    ['its exit cannot be read', passed(), { exitProblem: 'Line 1 is wrong.' }, /Line 1 is wrong/],
    ['it would retire `done`', passed(), { exit: exit('done', { retire: [{ subject: 'd1' }] }) }, /d1 is a `done`/],
  ])('is sent back three times while %s, and then the run pauses', (_, first, facts, reason) => {
    let run = first;
    const refusals = [1, 2, 3, 4].map(() => {
      const { events, answer } = approach(run, facts);
      run = after(run, events);
      return answer.refuse;
    });
    expect(refusals).toEqual([...Array(3).fill(expect.stringMatching(reason)), undefined]);
    expect(run.pause.cause).toBe('limit');
  });

  test('leaves the end to the next manager under `run`, unless it says `done`', () => {
    expect(approach(passed(), { unattended: true }).audit).toBeUndefined();
    expect(approach(passed(), { unattended: true, exit: exit('done') }).audit).toBe(true);
  });

  test("has its exit's retirements and waivers on record before the final audit", () => {
    const more = { retire: [{ subject: 'r1.1', reason: 'old' }], waivers: [{ subject: 'a.test.js', reason: 'asked' }] };
    const rules = finalRules(after(passed(), approach(passed(), { exit: exit('done', more) }).events));
    expect([rules.criteria.map(({ id }) => id), rules.waivers]).toEqual([['d1'], more.waivers]);
  });
});

test("the final audit holds a failed round's leftovers to that round's contract, and says so", () => {
  const run = after(passed(), round(2, 'fail', contractOf('scope: [src]')));
  expect(finalRules(run)).toMatchObject({ scope: ['src'], criteria: [{ id: 'd1' }, { id: 'r1.1' }, { id: 'r2.1' }] });
  expect([carriedFlags(run), carriedFlags(passed())]).toEqual([[expect.stringMatching(/^round 2 ended FAIL/)], []]);
});

describe('after the final audit', () => {
  const pass = (run, facts = {}) =>
    passGate(run, {
      audit: auditOf({ tree: 'tree-1' }),
      checkpoint: checkpointOf('tree-1'),
      reviewIsCurrent: true,
      logs: 'logs',
      hasHadItsRound: false,
      ...facts,
    });
  const reviewed = (verdict) => {
    const subject = { scope: 'final', tree: 'tree-1' };
    return after(
      passed(),
      { type: 'review-started', agent: 'r', subject },
      { type: 'reviewed', review: { ...subject, verdict, findings: ['A finding'] } },
    );
  };
  const failed = auditOf({ failures: [{ text: 'it failed' }] });

  test.each([
    ['no review is wanted', passed('review: never'), {}, 'completed'],
    ['the review has passed', reviewed('pass'), {}, 'completed'],
    ['no review has been made', passed(), {}, 'review-asked'],
    ['the review was of another tree', reviewed('pass'), { reviewIsCurrent: false }, 'review-asked'],
    [
      'only a reviewer can judge a criterion',
      after(opened('review: never'), round(1, 'pass', contractOf('done: {judge: Clear}'))),
      {},
      'review-asked',
    ],
    ['the reviewer objects', reviewed('fail'), {}, 'held'],
    ['it failed', reviewed('pass'), { audit: failed }, 'held'],
    ['it could not run', passed(), { audit: auditOf({ cannotRun: 'no sandbox' }) }, 'paused'],
  ])('if %s', (_, run, facts, outcome) => {
    expect(typesOf(pass(run, facts))).toEqual(['final-audit', outcome]);
  });

  test('a manager that may run no more rounds is not sent back', () => {
    expect(pass(passed(), { audit: failed, hasHadItsRound: true })).toMatchObject({
      events: [{ type: 'final-audit' }],
      answer: {},
    });
  });

  test('a review that is asked for twice and never comes pauses the run', () => {
    const run = [1, 2, 3].reduce((now) => after(now, pass(now).events), passed());
    expect(run.pause.cause).toBe('unreviewed');
  });

  test('a run that changed meanwhile does not complete', () => {
    expect(typesOf(overtaken(passed()))).toEqual(['held']);
    expect(overtaken(after(passed(), { type: 'abandoned', why: '' })).answer).toEqual({
      notice: expect.stringContaining('NOT complete'),
    });
  });
});
