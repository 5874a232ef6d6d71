import { commitOf } from '../git/commits.ts';
import { fromRaw } from '../git/git.ts';
import { ignoredByTree } from '../git/ignore-rules.ts';
import { readIgnored, writeIgnored } from '../git/ignored-record.ts';
import { type Listing, listCovered, withheldIn } from '../git/listing.ts';
import { forgetModes, noteModesIn } from '../git/modes.ts';
import type { Repository } from '../git/repository.ts';
import { snapshot } from '../git/snapshot.ts';
import { hasObject, rawChanges } from '../git/trees.ts';
import { rulesChangedInTurn, type TurnStart } from '../git/turn-changes.ts';
import { followUsersRules, noteWithheld, startRecord } from '../git/withholding.ts';
import { isUnfinished } from '../journal/state.ts';
import type { Project } from '../project/project.ts';

const listNow = async (repo: Repository): Promise<Listing> => (await listCovered(repo, null)).listing;

/**
 * The tree that a new run begins with. Opening one is no way to let in what the last run withheld, or what an agent has
 * exposed in this turn.
 */
export async function takeBaseline(project: Project, turn?: TurnStart): Promise<string> {
  const { repo } = project;
  const record = readIgnored(repo);
  if (record) writeIgnored(repo, { ...record, waived: [] });
  const listing = await listNow(repo);
  const early = turn ? await exposedInTurn(repo, listing, turn) : [];
  // Before any snapshot.
  noteWithheld(repo, early.map(fromRaw));
  await startRecord(repo, [...early, ...(await stillWithheld(project, withheldIn(listing)))]);
  forgetModes(repo);
  const { tree } = await snapshot(repo);
  await noteModesIn(repo, tree, 'all');
  return tree;
}

async function exposedInTurn(repo: Repository, listing: Listing, turn: TurnStart): Promise<string[]> {
  const paths = [...listing.admitted, ...listing.barred].filter(rulesChangedInTurn(repo, turn));
  const head = paths.length > 0 && (await commitOf(repo, 'HEAD'));
  return head ? [...(await ignoredByTree(repo, head, paths, listing.index.submodules))] : [];
}

/** Leaves out what the last run has let in, and what the user has stopped ignoring since it ended. */
async function stillWithheld({ repo, store }: Project, exposed: string[]): Promise<string[]> {
  const run = store.latest();
  if (exposed.length === 0 || !run || !(await hasObject(repo, run.base.tree))) return exposed;
  const { tree } = await snapshot(repo);
  const left = run.status === 'complete' ? run.base.tree : run.left?.tree;
  if (!isUnfinished(run) && left && (await hasObject(repo, left))) await followUsersRules(repo, left, tree);
  const inBase = new Set((await rawChanges(repo, run.base.tree, tree)).map(({ raw }) => raw));
  return withheldIn(await listNow(repo)).filter((path) => !inBase.has(path));
}
