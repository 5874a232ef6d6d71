import { describe, expect, test } from 'vitest';
import { closeIfDead } from '../../src/recovery/dead-rounds.ts';
import { destinationOf } from '../../src/recovery/destination.ts';
import { readTimeline } from '../../src/recovery/timeline.ts';
import { after, checkpointOf, contractOf, DEADLINE, opened, opening, round, starting } from '../support/states.ts';

const running = after(opened(), starting());
const auditing = after(running, { type: 'auditing', auditor: { pid: 1 } });
const CALM = { now: 0, auditAlive: false, hostGone: false, executorEnded: false };

test.each([
  ['its session ended', running, { hostGone: true }, /session ended/, false],
  ['its audit died', auditing, {}, /audit was cut short/, true],
  ['its time is up', running, { now: DEADLINE + 1 }, /timed out/, true],
  ['its executor ended unheard', running, { executorEnded: true }, /failed or was stopped/, true],
])('a round is closed if %s', (_, run, signs, reason, strike) => {
  expect(closeIfDead(run, { ...CALM, ...signs })).toMatchObject([{ reasons: [expect.stringMatching(reason)], strike }]);
});

test('a round goes on while its executor works, and while its audit does, whatever else has ended', () => {
  const over = { now: DEADLINE + 1, auditAlive: true, hostGone: true, executorEnded: true };
  expect([closeIfDead(running, CALM), closeIfDead(auditing, over)]).toEqual([[], []]);
});

describe('where a rollback leads', () => {
  const HISTORY = [
    opening(),
    round(1, 'pass'),
    round(2, 'pass', contractOf('done: check more')),
    round(3, 'fail'),
  ].flat();
  const to = (events, move, n = null) => {
    const replay = (_, visit) =>
      events.reduce((run, event) => {
        const next = after(run, event);
        visit(event, run, next);
        return next;
      }, null);
    return destinationOf(readTimeline({ replay }, '1-a'), { move, round: n });
  };
  const begun = (events, move, n) => {
    const { words, verified, ...rest } = to(events, move, n);
    return [
      ...events,
      { type: 'rolled-back', move, to: words, saved: checkpointOf(`before ${move}`), standing: verified, ...rest },
    ];
  };
  const moved = (...args) => [...begun(...args), { type: 'restored', left: null, complete: false }];

  test.each([
    [null, 'tree-2', [3]],
    [1, 'tree-1', [2, 3]],
    [0, 'start', [1, 2, 3]],
  ])('round %s is the tree %s', (n, tree, dropped) => {
    expect(to(HISTORY, 'rollback', n)).toMatchObject({ target: { tree }, dropped });
  });

  test("the dropped rounds' accept commands lapse, and every `done` stays", () => {
    expect(to(HISTORY, 'rollback', 1).verified.criteria.map(({ id }) => id)).toEqual(['d1', 'r1.1', 'd2']);
  });

  test('an undo brings back the saved tree and its rounds, and a redo takes them away again', () => {
    const back = moved(HISTORY, 'rollback', 1);
    expect(to(back, 'undo')).toMatchObject({ target: { tree: 'before rollback' }, regained: [2, 3] });
    expect(to(moved(back, 'undo'), 'redo')).toMatchObject({ target: { tree: 'before undo' }, dropped: [2, 3] });
  });

  test('one that was cut short can be finished, and no other can begin', () => {
    const cut = begun(HISTORY, 'rollback', 1);
    expect(to(cut, 'rollback')).toMatchObject({ target: { tree: 'tree-1' }, retraces: { only: true } });
    expect(() => to(cut, 'rollback', 0)).toThrow(/was cut short/);
  });

  test.each([
    ['rollback', 3, /Round 3 did not pass.*Choose rounds 1-2, or 0/],
    ['rollback', 9, /no round 9/],
    ['undo', null, /no rollback to undo/],
  ])('%s %s is refused with the cause', (move, n, message) => {
    expect(() => to(HISTORY, move, n)).toThrow(message);
  });
});
