// A small shop whose check is one script, for what a clean checkout makes of a round.
import type { Files, Fixture } from './fixture.ts';
import { finish, round, say, shell, write } from './replies.ts';
import { tiny } from './tiny.ts';

/** With its files committed, and `ignored` written after that. */
export async function shop(policy: object, files: Files, ignored: Files = {}): Promise<Fixture> {
  const project = await tiny({ checks: ['node check.js'], ...policy }, { 'check.js': '', ...files });
  project.commit();
  project.write(ignored);
  return project;
}

/** What an executor does: it writes these files, or runs this command. */
export type Work = Files | string;

export const doing = (...works: Work[]) => [
  ...works.map((work) => (typeof work === 'string' ? shell(work) : write(work))),
  say('Done.'),
];

export const contract = (more: object = {}) => ({ step: 'Work', accept: ['true'], ...more });

/** One turn: each round is its contract's keys and its executor's work. With `ends`, the manager then says that it is done. */
export async function turn(project: Fixture, rounds: [object, ...Work[]][], ends = false) {
  const opens = !['open', 'paused'].includes((await project.status())?.status);
  const first = opens ? { goal: 'The shop', done: ['true'] } : {};
  await project.play({
    root: [
      ...rounds.flatMap(([keys], at) => round(contract({ ...(at === 0 && first), ...keys }))),
      ...(ends ? finish() : []),
      write({ '.lh-state/next.yaml': 'stop: ask\nwhy: What now?\n' }),
      say('Over to you.'),
    ],
    children: rounds.map(([, ...works]) => doing(...works)),
  });
  return project.status();
}
