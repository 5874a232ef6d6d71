import { readRecord, writeRecord } from '../git/ignored-record.ts';
import { listCovered, withheldIn } from '../git/listing.ts';
import { snapshot } from '../git/snapshot.ts';
import { hasObject, rawChanges } from '../git/trees.ts';
import { followUsersRules, startRecord } from '../git/withholding.ts';
import type { Project } from '../run/project.ts';
import { isUnfinished } from '../run/state.ts';

/** The tree that a new run begins with. What the run before it withheld stays out, so that a new run is no way in. */
export async function takeBaseline(project: Project): Promise<string> {
  await startRecord(project.repo, await stillWithheld(project));
  return (await snapshot(project.repo)).tree;
}

async function stillWithheld({ repo, store }: Project): Promise<string[]> {
  const [run, record] = [store.latest(), readRecord(repo)];
  if (!run || !record) return [];
  writeRecord(repo, { ...record, waived: [] });
  const exposed = async () => withheldIn((await listCovered(repo, null)).listing);
  const paths = await exposed();
  if (paths.length === 0 || !(await hasObject(repo, run.base.tree))) return paths;

  const { tree } = await snapshot(repo);
  const left = run.status === 'complete' ? run.base.tree : run.left?.tree;
  if (!isUnfinished(run) && left && (await hasObject(repo, left))) await followUsersRules(repo, left, tree);
  const waived = new Set((await rawChanges(repo, run.base.tree, tree)).map(({ raw }) => raw));
  return (await exposed()).filter((path) => !waived.has(path));
}
