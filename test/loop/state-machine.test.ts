// Feeds the loop's decisions random orders of events, as Codex, models, users and crashes might produce them.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseContract } from '../../src/config/contract.ts';
import { parsePolicy } from '../../src/config/policy.ts';
import { IllegalEvent } from '../../src/journal/fold/rules.ts';
import { fold } from '../../src/journal/fold.ts';
import { interruption } from '../../src/journal/round-end.ts';
import { isUnfinished, runningRound } from '../../src/journal/state.ts';
import { admit } from '../../src/loop/decide/admission.ts';
import { approachGate, needsReview, passGate } from '../../src/loop/decide/gate.ts';
import { holdGoal } from '../../src/loop/decide/goal.ts';
import { concludeRound, deservesRepair } from '../../src/loop/decide/verdict.ts';
import { recapOf } from '../../src/loop/session/session-start.ts';
import { closeIfDead } from '../../src/recovery/dead-rounds.ts';
import { verifiedAddition } from '../../src/report/verified.ts';

const CALM = { now: 0, auditAlive: true, hostGone: false, executorEnded: false };

/** A run, and the world around it: a tree that is good or bad, and what has really been checked. */
class World {
  run = null;
  memory = '';
  tree = 'tree-0';
  good = true;
  branch = 'main';
  serial = 0;
  turn = 0;
  /** Trees on which the commands really passed, and trees that a reviewer really passed. */
  proven = new Set();
  approved = new Set();
  /** Times that Stop was refused since anything moved forward. */
  holds = 0;

  constructor(policy, request = 'Do it') {
    const baseline = { tree: this.tree, commit: 'commit-0' };
    const opening = { id: '1-a', goal: 'G', request, earlier: [], dir: '', branch: 'main', done: [], flags: [] };
    this.apply([{ type: 'opened', ...opening, baseline, policy: parsePolicy(policy) }]);
  }

  apply(events) {
    for (const event of events) {
      const entry = { ...event, at: new Date(++this.serial * 1000).toISOString() };
      const before = this.run;
      this.run = fold(before, entry);
      this.memory += verifiedAddition({ entry, before, after: this.run });
      if (event.type === 'ended' && event.verdict === 'pass') expect(this.proven).toContain(this.run.base.tree);
      if (event.type === 'started' || event.type === 'said') this.holds = 0;
      if (event.type !== 'completed') continue;
      expect([this.run.base.tree, this.good]).toEqual([this.tree, true]);
      if (needsReview(this.run)) expect(this.approved).toContain(this.tree);
    }
  }

  audit(cannotRun) {
    if (this.good && !cannotRun) this.proven.add(this.tree);
    const failures = this.good ? [] : [{ text: 'a test failed', evidence: 'é'.repeat(5000) }];
    return { tree: this.tree, changes: [], changed: 1, results: [], failures, flags: [], byproducts: [], cannotRun };
  }

  edit(good) {
    this.tree = `tree-${++this.serial}`;
    this.good = good;
  }

  switchBranch() {
    this.branch = `branch-${++this.serial}`;
  }

  spawn(session, step = 'S') {
    const contract = parseContract(`step: ${step}\naccept: check`);
    const turn = { session, id: `${session}-${this.turn}`, dir: '', host: null };
    const admission = admit(this.run, { contract, turn, branch: this.branch, unattended: false });
    this.apply(admission.events);
    if (admission.next)
      this.apply([{ type: 'sealed', seal: { contract, name: 'n', turn, flags: [] }, byproducts: [] }]);
  }

  start() {
    if (!this.run.sealed || runningRound(this.run)) return;
    this.apply([{ type: 'started', agent: `agent-${this.serial}`, transcript: null, deadline: 100 }]);
  }

  beginAudit() {
    if (runningRound(this.run)) this.apply([{ type: 'auditing', auditor: { pid: 1 } }]);
  }

  endAudit(cannotRun) {
    if (!runningRound(this.run)?.auditor) return;
    const audit = this.audit(cannotRun ? 'no sandbox' : undefined);
    const sentBack = { type: 'sent-back', reasons: [], deadline: 100, byproducts: [] };
    const saved = { tree: this.tree, commit: 'commit' };
    this.apply(deservesRepair(this.run, audit) ? [sentBack] : concludeRound(this.run, audit, saved, 'All tests pass'));
  }

  mishap(signs) {
    const auditAlive = Boolean(runningRound(this.run)?.auditor) && (signs.auditAlive ?? true);
    this.apply(closeIfDead(this.run, { ...CALM, ...signs, auditAlive }));
  }

  interrupt() {
    if (!runningRound(this.run)?.auditor) this.apply(interruption(this.run, 'Esc'));
  }

  prompt(text = 'Go on') {
    this.turn++;
    this.apply([...(this.run.pause ? [{ type: 'resumed', branch: this.branch }] : []), { type: 'said', text }]);
  }

  review(verdict) {
    const subject = this.run.reviewDue;
    if (!subject || runningRound(this.run)) return;
    const review = { ...subject, verdict: subject.tree === this.tree ? verdict : 'unreviewed', findings: [] };
    if (review.verdict === 'pass' && subject.scope === 'final') this.approved.add(this.tree);
    this.apply([
      { type: 'review-started', agent: 'reviewer', transcript: null, subject },
      { type: 'reviewed', review },
    ]);
  }

  goal() {
    this.apply(holdGoal(this.run).events);
    expect(this.run.counts.goal).toBeLessThanOrEqual(3);
  }

  /** Whether the turn was allowed to end. */
  stop(session, stop) {
    const exit = stop && stop !== 'garbled' ? { stop, why: 'W', retire: [] } : undefined;
    const exitProblem = stop === 'garbled' ? 'It does not parse.' : undefined;
    const facts = {
      turn: { session, id: `${session}-${this.turn}`, dir: '', host: null },
      branch: this.branch,
      reviewerAtWork: false,
      unattended: false,
    };
    let step = approachGate(this.run, { ...facts, exit, exitProblem });
    this.apply(step.events);
    if (step.audit) {
      const checkpoint = { tree: this.tree, commit: 'commit' };
      const reviewIsCurrent = this.run.review?.tree === this.tree;
      step = passGate(this.run, {
        audit: this.audit(),
        checkpoint,
        reviewIsCurrent,
        logs: 'logs',
        hasHadItsRound: false,
      });
      this.apply(step.events);
    }
    if (stop === 'blocked' || stop === 'ask') expect(step.answer.refuse).toBeUndefined();
    if (step.answer.refuse) expect(++this.holds).toBeLessThanOrEqual(12);
    return !step.answer.refuse;
  }

  goodRound(step) {
    this.spawn('a', step);
    this.start();
    this.edit(true);
    this.beginAudit();
    this.endAudit();
  }
}

const session = fc.constantFrom('a', 'a', 'a', 'b');
const action = (name, weight, ...args) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...args) });
const actions = fc.array(
  fc.oneof(
    action('spawn', 6, session),
    action('start', 8),
    action('edit', 5, fc.boolean()),
    action('beginAudit', 8),
    action('endAudit', 8, fc.constantFrom(false, false, false, false, true)),
    action(
      'stop',
      8,
      session,
      fc.constantFrom(undefined, undefined, 'done', 'done', 'done', 'garbled', 'blocked', 'ask'),
    ),
    action('review', 4, fc.constantFrom('pass', 'fail', 'unreviewed')),
    action(
      'mishap',
      2,
      fc.constantFrom({ now: 200 }, { executorEnded: true }, { auditAlive: false }, { hostGone: true }),
    ),
    action('prompt', 3),
    action('goal', 2),
    action('interrupt', 1),
    action('switchBranch', 1),
  ),
  { maxLength: 120, size: 'max' },
);
const policies = fc
  .tuple(
    fc.constantFrom('never', 'final', 'every-round'),
    fc.nat(2),
    fc.integer({ min: 1, max: 6 }),
    fc.integer({ min: 1, max: 3 }),
  )
  .map(
    ([review, repairs, rounds, failures]) =>
      `review: ${review}\nrepairs: ${repairs}\nmax_rounds: ${rounds}\nmax_failures: ${failures}`,
  );

function forEveryOrder(seed, check) {
  const property = fc.property(policies, actions, (policy, steps) => {
    const world = new World(policy);
    for (const [name, ...args] of steps) if (isUnfinished(world.run)) world[name](...args);
    check(world);
  });
  fc.assert(property, { seed, numRuns: 600 });
}

test('in any order of events, a PASS has its audit and completion is on the audited tree', () => {
  const seen = { passes: 0, completions: 0 };
  forEveryOrder(1, ({ run, memory }) => {
    expect(memory.match(/^## Round \d+ — PASS/gm) ?? []).toHaveLength(run.passes);
    seen.passes += run.passes;
    seen.completions += Number(run.status === 'complete');
  });
  // The world asserts the invariants as it goes. These show that the orders reach the states that they are about.
  expect(seen.passes).toBeGreaterThan(50);
  expect(seen.completions).toBeGreaterThan(20);
});

test('from any state, a manager that only ever stops is let go within a few tries', () => {
  forEveryOrder(2, (world) => {
    let tries = 1;
    while (isUnfinished(world.run) && !world.stop('a', 'done')) tries++;
    expect(tries).toBeLessThanOrEqual(4);
  });
});

test('from any state, a new session and honest work complete the run', () => {
  forEveryOrder(3, (world) => {
    world.mishap({ hostGone: true, auditAlive: false });
    // A limit or a change of branch may pause it once more.
    for (let message = 0; message < 3 && isUnfinished(world.run); message++) {
      world.prompt();
      world.review('pass');
      world.goodRound();
      if (world.stop('a', 'done')) continue;
      world.review('pass');
      world.stop('a', 'done');
    }
    expect(world.run.status).toBe('complete');
  });
});

test('the fold itself refuses a PASS or a completion that no audit backs', () => {
  const world = new World('review: never');
  world.spawn('a');
  world.start();
  const saved = { tree: world.tree, commit: 'c' };
  const pass = { type: 'ended', n: 1, verdict: 'pass', reasons: [], strike: false, saved, at: '' };
  for (const audit of [undefined, { ...world.audit(), tree: 'other' }, world.audit('no sandbox')]) {
    expect(() => fold(world.run, { ...pass, audit })).toThrow(IllegalEvent);
  }
  const passed = fold(world.run, { ...pass, audit: world.audit() });
  expect(() => fold(passed, { type: 'completed', checkpoint: saved, at: '' })).toThrow(IllegalEvent);
});

test('the recap stays under 2,000 tokens after 500 rounds of long texts', () => {
  const long = '長い説明'.repeat(500);
  const world = new World('max_rounds: 1000\nrepairs: 0', long);
  for (let round = 0; round < 500; round++) {
    world.prompt(long);
    world.goodRound(long);
  }
  world.spawn('a', long);
  world.start();
  world.edit(false);
  world.beginAudit();
  world.endAudit();
  const criteria = Array(20).fill({ kind: 'done', id: 'd1', text: long });
  const run = { ...world.run, goal: long, criteria, pause: { cause: 'ask', why: long } };
  const recap = recapOf(run, 'a', Array(50).fill({ path: long, status: 'added' }), 'logs');
  expect(recap).toMatch(/500 in all[\s\S]*Round 501 ended FAIL[\s\S]*verified\.md/);
  // No common tokenizer needs more than a token for three bytes of such text.
  expect(Buffer.byteLength(recap) / 3).toBeLessThan(2000);
});
