import { describe, expect, test } from 'vitest';
import { parseContract } from '../../../src/config/contract.ts';
import { concludeInvestigation, MAX_ANSWER_BYTES } from '../../../src/loop/decide/investigation.ts';
import {
  auditFailed,
  beginAudit,
  concludeRound,
  deservesRepair,
  missingWaivers,
  sendBack,
} from '../../../src/loop/decide/verdict.ts';
import { after, auditOf, checkpointOf, DEADLINE, opened, starting, typesOf } from '../../support/states.ts';

const running = (policy) => after(opened(policy), starting());
const failing = auditOf({ failures: [{ text: 'a test failed' }] });
const saved = checkpointOf('work');

test('an executor that ends after its deadline gets no audit', () => {
  expect(typesOf(beginAudit(running(), { pid: 1 }, DEADLINE))).toEqual(['auditing']);
  expect(beginAudit(running(), { pid: 1 }, DEADLINE + 1).events).toMatchObject([
    { verdict: 'interrupted', strike: true },
  ]);
});

test('a failure earns as many repairs as the policy gives, and the audit is not counted against the deadline', () => {
  const run = running('repairs: 1');
  const { events, answer } = sendBack(run, failing, 'logs', 500);
  const repairing = after(run, events);
  expect([deservesRepair(run, failing), deservesRepair(repairing, failing)]).toEqual([true, false]);
  expect([answer.refuse, repairing.round.deadline]).toEqual([expect.stringContaining('a test failed'), DEADLINE + 500]);
  expect([auditOf(), { ...failing, cannotRun: 'no sandbox' }].some((audit) => deservesRepair(run, audit))).toBe(false);
});

test.each([
  ['passes', auditOf(), 'pass', 'open'],
  ['fails', failing, 'fail', 'paused'],
  ['lacks only a waiver', auditOf({ failures: [{ text: 'bent', waiver: 'a.test.js' }] }), 'fail', 'open'],
  ['could not run', auditOf({ cannotRun: 'no sandbox' }), 'interrupted', 'paused'],
])('with one failure allowed, an audit that %s decides, whatever the executor claims', (_, audit, verdict, status) => {
  const run = running('max_failures: 1');
  expect(after(run, concludeRound(run, audit, saved, 'All tests pass.'))).toMatchObject({ status, round: { verdict } });
});

test('a fault in the audit is on record as the reason, and pauses the run', () => {
  const run = after(running(), auditFailed(running(), new Error('no\nroom')).events);
  expect([run.round.reasons, run.pause.cause]).toEqual([['the audit itself failed: no room'], 'cannot-run']);
});

const named = (waiver, ...tests) => ({ waiver, tests });
test.each([
  ['tests by name', [named('a', 'a > x'), named('b', 'b > y')], ['a > x', 'b > y']],
  ['the file alone where it has to be waived anyway', [named('a', 'a > x'), { waiver: 'a' }], ['a']],
  ['the file where the names are many', [named('a', ...'123456789')], ['a']],
  ['nothing while something else is wrong', [named('a', 'a > x'), {}], []],
])('the waivers on offer are %s', (_, failures, expected) => {
  expect(missingWaivers(auditOf({ failures }))).toEqual(expected);
});

describe('an investigation', () => {
  const conclude = (repairs, facts) => {
    const run = after(opened(`repairs: ${repairs}`), starting(parseContract('investigate: Why?')));
    return after(run, concludeInvestigation(run, { answer: 'Because.', changed: [], saved, ...facts }).events);
  };
  const long = 'é'.repeat(MAX_ANSWER_BYTES);

  test('is reported, and verifies nothing', () => {
    expect(conclude(1)).toMatchObject({ passes: 0, answers: [{ question: 'Why?', answer: 'Because.' }] });
  });

  test.each([
    ['changed a file', { changed: ['a.js'] }, 'fail'],
    ['gave no answer', { answer: ' ' }, 'fail'],
    ['said too much', { answer: long }, 'reported'],
  ])('that %s is sent back while it has a repair left', (_, facts, verdict) => {
    expect([conclude(1, facts).round.repairs, conclude(0, facts).round.verdict]).toEqual([1, verdict]);
  });

  test('says where its answer was cut', () => {
    expect(conclude(0, { answer: long }).answers[0].answer).toMatch(/^é{7000,8000}…?\n\[Cut here/);
  });
});
