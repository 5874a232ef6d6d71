import { isAbsolute, posix } from 'node:path';
import { agentsChanges } from '../audit/authorship.ts';
import { pathMatcher } from '../audit/judge/paths.ts';
import { commitAsUser, emptyTree } from '../git/commits.ts';
import type { Repository } from '../git/repository.ts';
import { addChanges, submodulesOf, uncommitted } from '../git/staging.ts';
import { pathsBetween, type RawChange, rawChanges } from '../git/trees.ts';
import type { Excuse } from '../run/input/contract.ts';
import { type Project, repoPath } from '../run/project.ts';
import { within } from '../system/folders.ts';
import { messageFor } from './message.ts';
import type { Work } from './work.ts';

/** What all the commits of one run have in common. */
export interface Origin {
  project: Project;
  run: string;
  /** The commit where the run began; the empty tree if there was none. */
  start: string;
  submodules: string[];
}

export async function originOf(project: Project, run: string, head: string | null): Promise<Origin> {
  const start = head ?? (await emptyTree(project.repo));
  return { project, run, start, submodules: await submodulesOf(project.repo, start) };
}

const inSubmodule = ({ submodules }: Origin, path: string) => submodules.some((folder) => within(folder, path));

/** The files that the work changed go in whole, as the audit saw them. All others stay as `parent` has them. */
export async function commitWork(origin: Origin, work: Work, parent: string | null): Promise<string> {
  const { project, run, start } = origin;
  const { repo } = project;
  const { base, audit } = work;
  const onto = parent ?? start;
  const all = await rawChanges(repo, base.tree, audit.tree);
  // A file that has outgrown the snapshots looks deleted in them.
  const changes = (await agentsChanges(origin, work, audit.tree, all, new Set(work.byproducts))).filter(
    ({ path }) => !inSubmodule(origin, path) && !Object.hasOwn(audit.oversized ?? {}, path),
  );
  const kept = new Set(changes.flatMap(({ path, status }) => (status === 'deleted' ? [] : path)));
  const mixed = await uncommitted(repo, onto, base.tree, ({ path }) => kept.has(path));
  const waivers = work.waivers.map((waiver) => fromRoot(repo, work.dir, waiver, all));
  const message = messageFor(run, { ...work, waivers }, mixed);
  return commitAsUser(repo, await addChanges(repo, onto, changes, start), { parent, message, date: work.endedAt });
}

/** A trailer is read elsewhere, where nobody knows the session's folder. A test's name needs none. */
function fromRoot(repo: Repository, dir: string, { subject, reason }: Excuse, changes: RawChange[]): Excuse {
  const paths = changes.map(({ path }) => path);
  const rooted = isAbsolute(subject) ? repoPath(repo, subject) : posix.join(dir, subject);
  const isPath = (dir !== '' || isAbsolute(subject)) && paths.some(pathMatcher(repo, '', [rooted]));
  return { subject: isPath ? rooted : subject, reason };
}

/** The files that were there when `work` was audited, and that `tip` lacks or has in another version. */
export async function leftOut(origin: Origin, { audit }: Work, baseline: string, tip: string): Promise<string[]> {
  const { repo } = origin.project;
  const isWanted = ({ path, status }: RawChange) => status !== 'deleted' && !inSubmodule(origin, path);
  const changed = await pathsBetween(repo, baseline, audit.tree);
  // Of a file that was always too large for a snapshot, only the audit's flags can tell a change.
  const unlike = new Set(await pathsBetween(repo, tip, audit.tree));
  return [
    ...origin.submodules.filter((folder) => changed.some((path) => within(folder, path))),
    ...(await uncommitted(repo, tip, audit.tree, isWanted)),
    ...Object.keys(audit.oversized ?? {}).filter((path) => changed.includes(path) || !unlike.has(path)),
  ];
}
