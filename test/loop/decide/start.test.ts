import { expect, test } from 'vitest';
import { sealRound, startRound } from '../../../src/loop/decide/start.ts';
import {
  after,
  checkpointOf,
  contractOf,
  opened,
  round,
  sealing,
  starting,
  TURN,
  typesOf,
} from '../../support/states.ts';

const run = opened('executor_timeout: 60');
const measured = { type: 'measured', tree: 'start', checks: [], byproducts: [] };
const seal = (now, more = {}) =>
  sealRound(
    now,
    run,
    { contract: contractOf(), name: 'name', turn: TURN },
    { events: [measured], byproducts: [], flags: [], ...more },
  );
const rolledBack = { type: 'rolled-back', move: 'rollback', saved: checkpointOf('saved'), dropped: [], regained: [] };

test('a contract is sealed together with what its rehearsal measured', () => {
  expect(after(run, seal(run, { passedBefore: true }).events)).toMatchObject({
    base: { measured: true },
    sealed: { name: 'name', passedBefore: true },
  });
});

test.each([
  ['a round has started', starting()],
  ['a whole round has run', round(1, 'pass')],
  ['the run was abandoned', [{ type: 'abandoned', why: '' }]],
  ['a rollback has begun', [rolledBack]],
  ['a rollback has finished', [rolledBack, { type: 'restored', left: null, complete: false }]],
])('nothing is sealed if during the rehearsal %s', (_, events) => {
  expect(seal(after(run, events))).toEqual({
    events: [],
    answer: { refuse: expect.stringMatching(/The run changed/) },
  });
});

test('an obstacle pauses the run in place of the seal, and keeps what was measured', () => {
  const decision = seal(run, { obstacle: { cause: 'cannot-run', why: 'no sandbox' } });
  expect([typesOf(decision), decision.answer.refuse]).toEqual([
    ['measured', 'paused'],
    expect.stringContaining('no sandbox'),
  ]);
});

const executor = { agent: 'new', transcript: null };

test('an executor takes the sealed contract, with its deadline and the round that failed before it', () => {
  expect(startRound(after(run, round(1, 'fail'), sealing()), TURN.session, executor, 5000)).toMatchObject({
    events: [{ type: 'started', agent: 'new', deadline: 65_000 }],
    previous: { n: 1 },
    contractDir: '',
  });
});

test.each([
  ['no contract is sealed', run, TURN.session],
  ["the contract is another session's", after(run, sealing()), 'theirs'],
  ['another executor has taken the contract', after(run, starting()), TURN.session],
])('an executor is dismissed if %s', (_, now, session) => {
  expect(startRound(now, session, executor, 0)).toEqual({
    events: [{ type: 'dismissed', agent: 'new' }],
    previous: null,
  });
});
