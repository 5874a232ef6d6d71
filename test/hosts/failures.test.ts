import { expect, test } from 'vitest';
import { failureOfStatus } from '../../src/hosts/agents/failures.ts';
import { failureOf } from '../../src/hosts/codex/failures.ts';

const NOON = new Date(2026, 11, 26, 12, 0, 30);
const limit = (end) => ({ message: `You’ve hit your usage limit. ${end}`, codex_error_info: 'usage_limit_exceeded' });

test.each([
  ['Try again at 9:47 PM.', new Date(2026, 11, 26, 21, 48)],
  ['Visit the settings or try again at 12:05 PM.', new Date(2026, 11, 26, 12, 6)],
  ['Try again at Dec 27th, 2026 12:59 AM.', new Date(2026, 11, 27, 1, 0)],
  ['Try again at Jan 1st, 2027 1:19 AM.', new Date(2027, 0, 1, 1, 20)],
  ['Try again later.', undefined],
])('a limit that says "%s" ends no earlier than that', (end, reset) => {
  expect(failureOf(limit(end), NOON)).toMatchObject({ kind: 'limit', resetsAt: reset?.toISOString() });
});

test("the provider's own figures give the second, but only for a window that is full and still to end", () => {
  const window = (used_percent, seconds) => ({ used_percent, resets_at: NOON.getTime() / 1000 + seconds });
  const left = (limits) =>
    (Date.parse(failureOf(limit('Try again at 12:10 PM.'), NOON, limits).resetsAt) - +NOON) / 1000;
  expect(left({ primary: window(100, 600), secondary: window(40, 90_000) })).toBe(600);
  expect(left({ primary: window(100, 600), secondary: window(100, 90_000) })).toBe(90_000);
  expect(left({ primary: window(100, -5), secondary: null })).toBe(630);
});

test.each([
  ['lasting', 'Quota exceeded. Check your plan and billing details.', 'usage_limit_exceeded'],
  ['lasting', 'The model `x` does not exist', 'model_not_found'],
  ['lasting', 'unexpected status 401 Unauthorized: no', { http_connection_failed: { http_status_code: 401 } }],
  ['passing', 'exceeded retry limit, last status: 429 Too Many Requests', { response_too_many_failed_attempts: {} }],
  ['passing', 'We’re currently experiencing high demand.', 'internal_server_error'],
])('it is %s when Codex says "%s"', (kind, message, codex_error_info) => {
  expect(failureOf({ message, codex_error_info }, NOON)).toMatchObject({ kind, message });
});

test('a body that Codex passes on whole is shown as its words', () => {
  const detail = "The 'x' model is not supported with this account.";
  expect(failureOf({ message: JSON.stringify({ detail }) }, NOON)).toEqual({ kind: 'lasting', message: detail });
});

test.each([
  ["You've hit your limit · resets 3pm (Europe/Oslo)", 'limit'],
  ["You've hit your weekly limit", 'limit'],
  ["You've hit your org's monthly spend limit · ask your admin to raise it", 'limit'],
  ["You're out of usage credits", 'limit'],
  ['API Error: Server is temporarily limiting requests (not your usage limit)', 'passing'],
])("Claude Code's %j is taken as %s", (words, kind) => {
  expect(failureOfStatus(429, words, '').kind).toBe(kind);
});
