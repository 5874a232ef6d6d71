import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { tickingClock } from '../../src/system/clock.ts';

const HOUR = 3_600_000;
let steadyJump = 0;

beforeEach(() => {
  vi.useFakeTimers();
  const steady = performance.now.bind(performance);
  vi.spyOn(performance, 'now').mockImplementation(() => steady() + steadyJump);
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

function sleepAnHour(steadyRunsOn: boolean) {
  vi.setSystemTime(Date.now() + HOUR);
  if (steadyRunsOn) steadyJump += HOUR;
}

test.each([
  ['runs on, as in a stopped process and on macOS and Windows', true],
  ['stands still, as on Linux', false],
])('sleep is told, and counts against no limit, where the steady clock %s', (_, steadyRunsOn) => {
  const [clock, sleeps] = [tickingClock(), []];
  clock.onWake(({ from, to }) => sleeps.push(to - from));
  const limit = clock.limit(60_000);
  vi.advanceTimersByTime(30_000);
  const before = clock.now();
  expect([before, clock.sleptSince(0), sleeps]).toEqual([30_000, false, []]);

  sleepAnHour(steadyRunsOn);
  vi.advanceTimersByTime(28_000);
  expect([limit.aborted, clock.sleptSince(before), clock.sleptSince(clock.now())]).toEqual([false, true, false]);
  expect([sleeps, clock.sinceSleep()]).toEqual([[HOUR + 1000], 27_000]);
  vi.advanceTimersByTime(2000);
  expect(limit.aborted).toBe(true);
});

test('a limit is reached even if every tick comes late', () => {
  const limit = tickingClock().limit(10_000);
  for (let tick = 0; tick < 11; tick++) {
    sleepAnHour(true);
    vi.advanceTimersByTime(1000);
  }
  expect(limit.aborted).toBe(true);
});
