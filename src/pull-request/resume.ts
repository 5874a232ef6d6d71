// Where writing a branch goes on from, whatever its owner has done to it since.
import type { LoggedCommit } from './branch-log.ts';

export interface BranchFacts {
  /** The commit where the run began; null if there was none. */
  start: string | null;
  /** The branch's commits since then, newest first. */
  held: string[];
  logged: LoggedCommit[];
  /** The keys of the work that the branch was last given, and of the work that it is to have. */
  delivered: string[];
  keys: string[];
}

export interface ResumePoint {
  /** The commits that hold the first of the work. They stay, so that a pushed branch only grows. */
  commits: string[];
  /** What the next one goes on. */
  parent: string | null;
  /** The latest commit that someone else has made or rewritten. It and all before it stay. */
  theirs?: string;
  /** Whether those hold work that has been rolled back. */
  holdsStale: boolean;
}

/** The key of a commit of the user's own files, which comes after the first `done` of the work. */
export const keyAfter = (keys: string[], done: number): string => `+${keys[done - 1] ?? ''}`;

export function resumePoint({ start, held, logged, delivered, keys }: BranchFacts): ResumePoint {
  const theirs = held.find((id) => !logged.some(({ commit }) => commit === id));
  const onTop = theirs ? held.slice(0, held.indexOf(theirs)) : held;
  const among = (ids: string[], key?: string) =>
    logged.findLast((each) => each.key === key && ids.includes(each.commit))?.commit;
  // A squash or a new wording leaves no trace of a commit, so what was given before it is taken to be there.
  const found = keys.map(
    (key) => among(onTop, key) ?? (delivered.includes(key) && theirs && (among(held, key) ?? theirs)),
  );
  const missing = found.findIndex((commit) => !commit);
  const commits = (missing < 0 ? found : found.slice(0, missing)) as string[];
  const last = among(onTop, keyAfter(keys, commits.length)) ?? among(onTop, keys[commits.length - 1]);
  const isStale = (key: string) => !key.startsWith('+') && !keys.includes(key) && !among(onTop, key);
  return { commits, parent: last ?? theirs ?? start, theirs, holdsStale: Boolean(theirs) && delivered.some(isStale) };
}
