// Whether a branch may be written, and from which commit on.
import type { Commit } from '../git/commits.ts';
import { InputError } from '../system/errors.ts';
import type { Made } from './made.ts';
import type { Work } from './work.ts';

export interface BranchFacts {
  name: string;
  run: string;
  /** It is the branch of a worktree that the kit made, so its files are the run's. */
  own: boolean;
  /** The commit where the run began, and the branch's; null where there is none. */
  start: string | null;
  tip: string | null;
  /** The branch's commits since `start`, newest first. */
  held: Commit[];
  made: Made[];
  work: Pick<Work, 'key' | 'startedAt'>[];
}

export interface Footing {
  /** The commits that the branch has for the first of the work. They stay, so that a pushed branch only grows. */
  commits: string[];
  /** What the next one goes on. */
  parent: string | null;
}

export function footingOn({ name, run, own, start, tip, held, made, work }: BranchFacts): Footing {
  if (tip === null || (own && tip === start)) return { commits: [], parent: start };
  const ids = new Set(held.map(({ id }) => id));
  const ours = made.filter(({ commit }) => ids.has(commit));
  if (ours.length === 0 && !own) {
    throw new InputError(
      `There is a branch ${name} already, which \`branch\` did not make for run ${run}. Give another name.`,
    );
  }
  const found = work.map(({ key }) => ours.find((each) => each.key === key)?.commit);
  const commits = (found.includes(undefined) ? found.slice(0, found.indexOf(undefined)) : found) as string[];
  const parent = commits.at(-1) ?? start;
  const above = held.slice(0, commits.length > 0 ? held.findIndex(({ id }) => id === parent) : undefined);
  const added = above.filter(({ id }) => !ours.some(({ commit }) => commit === id));
  // The kit's own commits above those that stay were rolled back.
  if (held.length > 0 && added.length === 0) return { commits, parent };

  // What was committed in the run's own worktree before a round began is in the files that this round left.
  const began = Date.parse(work[commits.length]?.startedAt ?? '');
  if (own && held.length > 0 && added.length === above.length && !added.some(({ at }) => at > began)) {
    return { commits, parent: tip };
  }
  throw new InputError(
    `Someone has changed the branch ${name}, so it stays as it is. \`branch\` with another name puts the rounds beside it.`,
  );
}
