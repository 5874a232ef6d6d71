import { expect, test } from 'vitest';
import { creditSleep } from '../../src/recovery/sleep.ts';
import { after, DEADLINE, opened, round, starting } from '../support/states.ts';

const running = after(opened(), starting());
const began = Date.parse(running.round.startedAt);
const sleep = (from, to) => ({ from: began + from * 1000, to: began + to * 1000 });
const secondsGained = (run, ...sleeps) =>
  (sleeps.reduce((state, each) => after(state, creditSleep(state, each)), run).round.deadline - DEADLINE) / 1000;

test.each([
  ['each sleep', [sleep(10, 70), sleep(80, 100)], 80],
  ['a sleep once, however many saw it', [sleep(10, 70), sleep(9, 71), sleep(10, 69)], 60],
  ['only what fell into the round', [sleep(-500, -100), sleep(-50, 20)], 20],
])("a round's deadline moves by %s", (_, sleeps, seconds) => {
  expect(secondsGained(running, ...sleeps)).toBe(seconds);
});

test('sleep in an audit is not given back twice, and between rounds it is not recorded', () => {
  const auditing = after(running, { type: 'auditing', auditor: { pid: 1 } });
  const repairing = after(
    { ...auditing, round: { ...auditing.round, startedAt: new Date(began - 100_000).toISOString() } },
    { type: 'sent-back', reasons: [], deadline: DEADLINE, byproducts: [] },
  );
  expect(creditSleep(auditing, sleep(10, 70))).toEqual([]);
  expect(creditSleep(repairing, sleep(-70, -10))).toEqual([]);
  expect(creditSleep(after(opened(), round(1, 'pass')), sleep(10, 70))).toEqual([]);
});
