import { expect, test } from 'vitest';
import { parseContract } from '../../../src/config/contract.ts';
import { admit, omissions } from '../../../src/loop/decide/admission.ts';
import { after, contractOf, opened, round, said, starting, TURN, typesOf } from '../../support/states.ts';

const passed = (policy) => after(opened(policy), round(1, 'pass'));
const running = after(opened(), starting());
const offer = (run, yaml = '', facts = {}) =>
  admit(run, { contract: contractOf(yaml), turn: TURN, branch: 'main', unattended: false, ...facts });
const REPLACING = 'goal: Another\nreplaces: true\ndone: check';

test.each([
  ['another session is running a round', running, '', { turn: { ...TURN, session: 'theirs' } }, /Another session/],
  ['the round is being audited', after(running, { type: 'auditing', auditor: { pid: 1 } }), '', {}, /being audited/],
  [
    'the run is paused',
    after(passed(), { type: 'paused', pause: { cause: 'ask', why: 'Which?' } }),
    '',
    {},
    /paused: Which/,
  ],
  ['an unattended manager has had its round', passed(), '', { unattended: true }, /one round is over/],
  ['it has another goal', passed(), 'goal: Another', {}, /another goal: "The goal"/],
  ['it replaces the goal unasked', passed(), REPLACING, {}, /Only the user can change the goal/],
  ['its new goal has no `done`', after(passed(), said), 'goal: Another\nreplaces: true', {}, /Add `goal:` and `done:`/],
  ['it retires what is no criterion', passed(), 'retire: {r9.1: old}', {}, /r9.1, which is no criterion/],
  ['it retires `done` unasked', passed(), 'retire: {d1: hard}', {}, /only after the user has spoken/],
])('a contract is refused, and nothing is recorded, if %s', (_, run, yaml, facts, reason) => {
  expect(offer(run, yaml, facts)).toEqual({ events: [], answer: { refuse: expect.stringMatching(reason) } });
});

test.each([
  ['the branch has changed', passed(), { branch: 'other' }, 'branch'],
  ['max_rounds is reached', passed('max_rounds: 1'), {}, 'limit'],
])('the run pauses if %s', (_, run, facts, cause) => {
  const { events, next } = offer(run, '', facts);
  expect([after(run, events).pause.cause, next]).toEqual([cause, undefined]);
});

test('the same goal in other letter case, and a retirement that the user has allowed, go on with the run', () => {
  expect(offer(passed(), 'goal: the GOAL').next).toBe('continue');
  expect(offer(after(passed(), said), 'retire: {d1: dropped}').next).toBe('continue');
});

test('a new executor ends the round of one that is still running, at no cost in failures', () => {
  expect(offer(running).events).toMatchObject([{ type: 'ended', verdict: 'interrupted', strike: false }]);
});

test('a new goal takes the place of the run once the user has spoken, or if no round ever started', () => {
  for (const decision of [offer(after(passed(), said), REPLACING), offer(opened(), 'goal: Another\ndone: check')]) {
    expect([typesOf(decision), decision.next]).toEqual([['abandoned'], 'open']);
  }
});

test('a review that is due holds the next round back once, and then is flagged as missed', () => {
  const due = passed('review: every-round');
  const first = offer(due);
  const asked = after(due, first.events);
  expect(first.answer.refuse).toMatch(/must be reviewed first/);
  expect([offer(asked).next, Object.keys(omissions(asked, contractOf()))]).toEqual([
    'continue',
    ['round 1 went unreviewed'],
  ]);
});

test('an unmet accept is flagged when it is dropped, but not when it is kept, retired or waits for a question', () => {
  const failed = after(opened(), round(1, 'fail'));
  const flagsOf = (yaml) => Object.keys(omissions(failed, parseContract(yaml)));
  expect(flagsOf('step: S\naccept: easier')).toEqual([expect.stringMatching(/r1.1 \(check it\) was never met/)]);
  expect(
    ['step: S\naccept: check it', 'step: S\naccept: easier\nretire: {r1.1: wrong}', 'investigate: Why?'].flatMap(
      flagsOf,
    ),
  ).toEqual([]);
});
