import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { followTranscript } from '../../src/hosts/codex/exec-transcript.ts';
import { MAX_STALLS, NO_SETBACKS, nextAction } from '../../src/runner/next-action.ts';
import { openingMessage } from '../../src/runner/start.ts';
import { MAX_TASK_BYTES, readTask } from '../../src/runner/task.ts';
import { scratch } from '../support/scratch.ts';

const runOf = (status, more = {}) => ({ id: '1-a', goal: 'A goal', status, round: null, followUps: [], ...more });

describe('what follows a manager', () => {
  const limits = { managerTimeout: 900, retries: 5 };
  const spent = { rounds: 0, seconds: 0, tokens: 0 };
  const timeout = { cause: 'timeout', why: 'the manager timed out' };
  const passing = { role: 'manager', kind: 'passing', message: '429' };
  const limit = (resetsAt?) => ({ failure: { role: 'executor', kind: 'limit', message: 'Later.', resetsAt } });
  const after = (manager, more = {}, moreLimits = {}) =>
    nextAction(
      {
        run: runOf('open'),
        heard: true,
        setbacks: NO_SETBACKS,
        spent,
        now: 0,
        manager: { round: 'none', ...manager },
        ...more,
      },
      { ...limits, ...moreLimits },
    );

  function coursesOf(shifts) {
    const courses = [];
    for (const manager of shifts) {
      courses.push(after(manager, { setbacks: courses.at(-1)?.setbacks ?? NO_SETBACKS }));
      if (courses.at(-1).end) break;
    }
    return courses;
  }

  test('no mix of failures, time-outs and idle managers goes on for ever', () => {
    const setback = fc.constantFrom(
      {},
      { halt: timeout },
      { crash: 'Codex ended' },
      { failure: passing },
      { failure: passing, round: 'interrupted' },
    );
    const length = limits.retries + MAX_STALLS;
    const ends = (shifts) => coursesOf(shifts).at(-1).end !== undefined;
    fc.assert(fc.property(fc.array(setback, { minLength: length, maxLength: length }), ends), { seed: 7 });
  });

  test('the back-off doubles, and starts anew after a round with a verdict', () => {
    const failed = { failure: passing };
    const waits = coursesOf([failed, failed, { round: 'judged' }, ...Array(9).fill(failed)]).map(
      ({ retry, end }) => end?.cause ?? retry?.waitSeconds,
    );
    expect(waits).toEqual([2, 4, undefined, 2, 4, 8, 16, 32, 'failed']);
  });

  test('an error that cannot fix itself ends the call at once, with the role and the words', () => {
    const failure = { role: 'reviewer', kind: 'lasting', message: 'No such key.', fix: 'Sign in' };
    expect(after({ failure }).end).toEqual({
      cause: 'failed',
      why: "the reviewer's model request failed: No such key. Sign in",
    });
  });

  test('a usage limit is waited out, however often, and uses up no retry', () => {
    const courses = coursesOf([...Array(20).fill(limit('1970-01-01T05:00:00Z')), { failure: passing }]);
    expect(courses[19]).toMatchObject({ wait: { role: 'executor', until: '1970-01-01T05:00:01.000Z' } });
    expect(courses[20].retry.waitSeconds).toBe(2);
  });

  test('a limit with no end, or one that outlasts its end, is tried ever more rarely', () => {
    const waits = (shift) => coursesOf(Array(7).fill(shift)).map(({ wait }) => Date.parse(wait.until) / 1000);
    expect(waits(limit())).toEqual([60, 120, 240, 480, 960, 1800, 1800]);
    expect(waits(limit('1969-12-31T23:00:00Z'))).toEqual([1, 1, 1, 480, 960, 1800, 1800]);
  });

  test('no wait begins that the time budget would cut short', () => {
    const within = (maxMinutes) => after(limit('1970-01-01T01:00:00Z'), {}, { maxMinutes });
    expect(within(59).end).toMatchObject({ cause: 'budget', why: expect.stringMatching(/Later.*--max-minutes/) });
    expect(within(61).wait).toBeDefined();
  });

  test('a pause that no prompt has lifted yet does not end a resume whose Codex failed to start', () => {
    const run = runOf('paused');
    expect(after({ crash: 'Codex ended' }, { run, heard: false }).retry.cause).toBe('failed');
    expect(after({}, { run }).end.cause).toBe('settled');
  });

  test('a run that completes on its last round is complete, not over budget', () => {
    const situation = { run: runOf('complete'), spent: { ...spent, rounds: 2 } };
    expect(after({ round: 'judged' }, situation, { maxRounds: 2 }).end.cause).toBe('settled');
  });

  test('the runner gives way to a session that has taken the run over', () => {
    const run = runOf('open', { round: { n: 4, verdict: 'running', turn: {} } });
    expect(after({}, { run }).end.cause).toBe('taken-over');
  });
});

describe("the user's words", () => {
  const complete = runOf('complete');
  const kept = openingMessage({ task: { text: 'First' }, resume: false }, complete, undefined);

  test('an answer to a task that opened no run joins it, and is no follow-up to the run before', () => {
    expect(openingMessage({ task: { text: 'Blue' }, resume: true }, complete, kept)).toEqual({
      ...kept,
      text: 'First\n\nBlue',
    });
    expect(kept.opensRun).toBe(true);
  });

  test('the next manager is told what the answer is to', () => {
    expect(openingMessage({ task: { text: 'Blue' }, resume: true }, complete, kept, 'Which colour?').text).toMatch(
      /^First.*Which colour\?.*Blue$/s,
    );
  });

  test('a repeated command does not double them, and a new task replaces them', () => {
    expect(openingMessage({ task: { text: 'First' }, resume: true }, complete, kept).text).toBe('First');
    expect(openingMessage({ task: { text: 'Second' }, resume: false }, complete, kept).text).toBe('Second');
  });

  test.each([
    [runOf('abandoned'), /abandoned.*--task/],
    [runOf('open', { restoring: true }), /half restored.*rollback/],
  ])('a run that cannot go on is refused with the fix', (run, message) => {
    expect(() => openingMessage({ task: { text: 'More' }, resume: true }, run, undefined)).toThrow(message);
  });

  test.each([
    ['UTF-16', Buffer.from('\ufeffDo it', 'utf16le'), /task.md is not UTF-8/],
    ['Latin-1', Buffer.from('café', 'latin1'), /task.md is not UTF-8/],
    ['nothing but a byte order mark', '\ufeff\r\n', /task.md is empty/],
    ['too much', 'x'.repeat(MAX_TASK_BYTES + 1), /limit is 256 KB/],
  ])('a task file that holds %s is refused with the cause', async (_, content, message) => {
    const dir = scratch();
    writeFileSync(join(dir, 'task.md'), content);
    await expect(readTask('@task.md', dir)).rejects.toThrow(message);
  });

  test('text that begins with @ is not taken for a missing file without a way out', async () => {
    await expect(readTask('@types/node is out of date', scratch())).rejects.toThrow(/no file.*space before the @/);
    expect(await readTask(' @types/node is out of date', scratch())).toEqual({ text: '@types/node is out of date' });
  });
});

test("Codex's tokens are the session's own, counted once: not a stranger's, cached input or half a line", () => {
  const home = scratch();
  const used = (input_tokens) =>
    `${JSON.stringify({ type: 'token_usage_record', payload: { usage: { input_tokens, cached_input_tokens: 5, output_tokens: 5 } } })}\n`;
  // A day on, as in another time zone.
  const day = new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
  const folder = join(home, 'sessions', ...day.split('-'));
  const transcript = join(folder, `rollout-${day}T00-00-00-ours.jsonl`);
  const follow = followTranscript('ours', home);
  expect(follow()).toEqual({ tokens: 0 });

  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `rollout-${day}T00-00-00-a-strangers.jsonl`), used(7000));
  writeFileSync(transcript, used(10) + used(20).slice(0, 50));
  expect(follow()).toEqual({ transcript, tokens: 10 });
  appendFileSync(transcript, used(20).slice(50));
  expect([follow().tokens, follow().tokens]).toEqual([30, 30]);
});
