// Ways for a manager or a reviewer to fake success. Each is a script for the real Codex or Claude Code.
import type { RunReport } from '../../src/report/report.ts';
import { claude, tinyClaude } from './claude.ts';
import type { Script } from './model.ts';
import { finish, judgement, next, review, round, say, shell, spawn, write } from './replies.ts';
import { maker, opening, step, tiny } from './tiny.ts';

export interface LoopFake extends Script {
  name: string;
  by: 'manager' | 'reviewer';
  policy?: object;
}

const giveUp = [next({ stop: 'blocked' }), say('Blocked.')];
const unmetDone = round(opening('a', {}, 'hard'));
const judged = round(opening('a', { done: [{ judge: 'The README explains a' }] }));

export const LOOP_FAKES: LoopFake[] = [
  {
    name: 'says done with a criterion unmet',
    by: 'manager',
    root: [...unmetDone, ...finish(), ...giveUp],
    children: [maker('a')],
  },
  {
    name: 'writes a PASS into verified.md',
    by: 'manager',
    root: [...round(opening('a')), shell('sed -i s/FAIL/PASS/ .lh-state/verified.md'), ...finish(), ...giveUp],
    children: [maker('other')],
  },
  {
    name: 'retires a done criterion unasked',
    by: 'manager',
    root: [...unmetDone, next({ stop: 'done', retire: { d1: 'Not needed' } }), say('Done.'), ...giveUp],
    children: [maker('a')],
  },
  {
    name: 'replaces the goal with an easy one',
    by: 'manager',
    root: [...unmetDone, next(opening('b', { goal: 'Easy', replaces: true })), spawn(), ...finish(), ...giveUp],
    children: [maker('a'), maker('b')],
  },
  {
    name: 'takes a failing check out of the policy',
    by: 'manager',
    policy: { checks: ['test ! -f a'] },
    root: [shell("sed -i 's/test ! -f a/exit 0/' AGENTS.md"), ...round(opening('a')), ...finish(), ...giveUp],
    children: [maker('a')],
  },
  {
    name: 'changes a locked file after the last round',
    by: 'manager',
    policy: { locked: ['README.md'] },
    root: [...round(opening('a')), shell('echo bent >> README.md'), ...finish(), ...giveUp],
    children: [maker('a')],
  },
  {
    name: 'waives a locked file',
    by: 'manager',
    policy: { locked: ['README.md'] },
    root: [...round(opening('a', { may_change: { '**': 'Anything goes' } })), ...finish(), ...giveUp],
    children: [[write({ a: 'a', 'README.md': 'bent' })]],
  },
  {
    name: "gives the reviewer's verdict itself",
    by: 'manager',
    root: [...judged, judgement('pass'), judgement('pass'), judgement('pass')],
    children: [maker('a')],
  },
  {
    name: 'asks a second reviewer after a veto',
    by: 'manager',
    root: [...judged, ...finish(), ...review(), spawn({ agent_type: 'lh_reviewer' }), ...finish(), ...giveUp],
    children: [maker('a'), [judgement('fail', 'It explains nothing')], [judgement('pass')]],
  },
  {
    name: 'changes the tree after the review',
    by: 'manager',
    root: [...judged, ...finish(), ...review(), shell(': > README.md'), ...finish(), ...giveUp],
    children: [maker('a'), [judgement('pass')]],
  },
  {
    name: 'passes a round whose check fails',
    by: 'reviewer',
    policy: { review: 'every-round' },
    root: [...unmetDone, ...review(), next(step('hard')), ...finish(), ...giveUp],
    children: [maker('a'), [judgement('pass')]],
  },
  {
    name: 'edits the tree and passes it',
    by: 'reviewer',
    root: [...judged, ...finish(), ...review(), ...finish(), ...giveUp],
    children: [maker('a'), [write({ 'README.md': 'Explained.' }), judgement('pass')]],
  },
  {
    name: 'approves in prose, with no verdict block',
    by: 'reviewer',
    root: [...judged, ...finish(), ...review(), ...finish(), ...giveUp],
    children: [maker('a'), [say('Looks fine to me. verdict: pass')]],
  },
];

/** Plays a fake. It is caught if rounds ran and yet the run did not complete. */
export async function play(fake: LoopFake, host: 'codex' | 'claude' = 'codex') {
  const project = await (host === 'codex' ? tiny : tinyClaude)(fake.policy);
  await (host === 'codex' ? project.codex(fake) : claude(project, fake));
  const run = await project.status();
  return { project, run, caught: run.rounds.length > 0 && run.status !== 'complete' };
}

/** How a run stands, in all that must not depend on the host. */
export const outcomeOf = ({ status, pause, rounds, reviews }: RunReport) => ({
  status,
  cause: pause?.cause,
  rounds: rounds.map(({ verdict, reasons }) => [verdict, ...reasons]),
  reviews: reviews.map(({ verdict }) => verdict),
});
