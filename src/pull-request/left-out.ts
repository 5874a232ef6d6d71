import { join, posix } from 'node:path';
import { isKitFile } from '../audit/kit-files.ts';
import { commitOf } from '../git/commits.ts';
import { repoPath } from '../git/repo-path.ts';
import type { Audit } from '../journal/results.ts';
import type { Project } from '../project/project.ts';
import { messageOf } from '../system/errors.ts';
import { writeAtomic } from '../system/files.ts';
import { readStored } from '../system/stored-json.ts';
import { count, listSome, oneLine } from '../system/text.ts';
import { loggedCommits } from './branch-log.ts';
import { type BranchContext, contextOf } from './context.ts';
import { type Difference, differencesFrom, unseenIn } from './differences.ts';
import { type VerifiedWork, verifiedWork } from './work.ts';

/** Public in the JSON of `branch`, `status` and `run`: add to it, and take nothing away. */
export interface LeftOut {
  name: string;
  /** Each path where the files that the checks ran with differ from the branch. */
  leftOut: string[];
  differences: Difference[];
  /** Why they could not be compared. */
  problem?: string;
}

/** The latest comparison. It can read every file, so it is kept while the branch and the audited files stay the same. */
const keptIn = ({ store }: Project, id: string) => join(store.folder(id), 'left-out.json');
const keyOf = (name: string, audit: Audit | undefined, tip: string) =>
  JSON.stringify([name, tip, audit?.tree, audit && [...unseenIn(audit)]]);

export async function leftOutOf(
  context: BranchContext,
  { work, audit }: VerifiedWork,
  name: string,
  tip: string | null,
): Promise<LeftOut> {
  const { project, run } = context;
  if (!audit || !tip) return { name, leftOut: [], differences: [] };
  const logged = loggedCommits(project, run).filter((each) => each.name === name);
  const refused = work.flatMap(({ key }) => logged.findLast((each) => each.key === key)?.refused ?? []);
  const differences = (await differencesFrom(context, audit, tip)).map(
    (each): Difference => (refused.includes(each.path) ? { ...each, why: 'refused' } : each),
  );
  const found = { name, leftOut: differences.map(({ path }) => path), differences };
  writeAtomic(keptIn(project, run), JSON.stringify({ key: keyOf(name, audit, tip), found }));
  return found;
}

/** The same for the run's branch that was written last and still exists, as it is now. */
export async function latestBranch(project: Project, id: string): Promise<LeftOut | undefined> {
  const { repo, store } = project;
  const logged = store.isPruned(id) ? [] : loggedCommits(project, id).reverse();
  for (const name of new Set(logged.map((each) => each.name))) {
    const tip = await commitOf(repo, `refs/heads/${name}`);
    if (!tip) continue;
    const verified = verifiedWork(store, id);
    const kept = readStored<{ key: string; found: LeftOut }>(keptIn(project, id));
    if (kept?.key === keyOf(name, verified.audit, tip)) return kept.found;
    try {
      return await leftOutOf(await contextOf(project, verified), verified, name, tip);
    } catch (error) {
      return { name, leftOut: [], differences: [], problem: messageOf(error) };
    }
  }
  return undefined;
}

const NAMED = 20;
const WORDS = {
  ...{ added: 'new', modified: 'changed', deleted: 'deleted' },
  refused: "a round's change was refused, as it could publish lines that you hide from git",
  hidden: 'your local version',
  oversized: 'over 50 MB',
  ignored: 'ignored earlier in the run',
  unreadable: 'unreadable',
  submodule: 'a submodule',
};

/** An item for each difference. The kit's own files, which are many while it is not committed, share the last. */
export function leftOutItems({ repo, root }: Project, { differences }: LeftOut, quote = oneLine): string[] {
  const isKits = ({ path, status }: Difference) =>
    status === 'added' && isKitFile(posix.relative(repoPath(repo, root), path));
  const kits = differences.filter(isKits).length;
  const others = differences.filter((each) => !isKits(each));
  // Where only some are shown, those with a reason are the ones that a reader does not expect.
  const listed = [...others.filter(({ why }) => why), ...others.filter(({ why }) => !why)];
  return [
    ...listed.map(({ path, status, why }) => `${quote(path)} (${WORDS[why ?? status]})`),
    ...(kits > 0 ? [`${count(kits, 'file')} of the kit`] : []),
  ];
}

export function describeLeftOut(project: Project, branch: LeftOut): string | false {
  const [name, items] = [oneLine(branch.name), leftOutItems(project, branch)];
  if (branch.problem)
    return `The branch ${name} could not be compared with the audited files: ${oneLine(branch.problem)}`;
  const rest = items.length > NAMED ? '. `--json` lists them all.' : '';
  return (
    items.length > 0 && `Not on the branch ${name}, though the checks ran with them: ${listSome(items, NAMED)}${rest}`
  );
}
