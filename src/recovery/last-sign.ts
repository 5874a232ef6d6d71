// Where a round that nobody saw die has ended, in time and in the files.

import { statSync } from 'node:fs';
import type { Repository } from '../git/repository.ts';
import { snapshot } from '../git/snapshot.ts';
import { treeAsOf } from '../git/turn-changes.ts';
import type { Round, Run } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { leaseFile } from '../project/runner-files.ts';
import type { RoundReport } from '../report/round.ts';
import type { RunReport } from '../report/run.ts';
import { ifPresent } from '../system/files.ts';

/** How long after its last sign of life a dying executor may still have written. */
const LAST_WRITE_MS = 300;

/** When anything last showed that the running round was alive. */
export function lastSignOfLife(project: Project, { updatedAt }: Run, { turn, transcript }: Round): string {
  const witness = transcript ?? (turn.unattended ? leaseFile(project) : undefined);
  const seen = (witness && ifPresent(() => statSync(witness).mtimeMs)) || 0;
  return new Date(Math.max(seen, Date.parse(updatedAt))).toISOString();
}

/** What a round that began on `start` left, without what has been written since its end. */
export const treeLeft = (repo: Repository, start: string, now: string, endedAt: string): Promise<string> =>
  treeAsOf(repo, start, now, Date.parse(endedAt) + LAST_WRITE_MS);

/** What `PRESENT` stands for: the files as they are, or as a round that has ended left them. */
export async function presentTree(repo: Repository, { checkpoint }: RunReport, round?: RoundReport): Promise<string> {
  const { tree } = await snapshot(repo, checkpoint.tree);
  return round?.endedAt ? treeLeft(repo, round.trees.start, tree, round.endedAt) : tree;
}
