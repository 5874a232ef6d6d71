import { isAbsolute, posix } from 'node:path';
import { agentsChanges } from '../audit/authorship.ts';
import { pathMatcher } from '../audit/judge/paths.ts';
import type { Excuse } from '../config/contract.ts';
import { commitAsUser } from '../git/commits.ts';
import { fromRaw } from '../git/git.ts';
import { ignoredByTree } from '../git/ignore-rules.ts';
import { among } from '../git/ignored-record.ts';
import { repoPath } from '../git/repo-path.ts';
import type { Repository } from '../git/repository.ts';
import { asAdded, type Entries, entriesIn } from '../git/staging.ts';
import { amend, type RawChange, rawChanges } from '../git/trees.ts';
import type { LoggedCommit } from './branch-log.ts';
import { type BranchContext, submoduleOf } from './context.ts';
import { uncommitted, unseenIn } from './differences.ts';
import { type Sources, withoutLocalLines } from './hidden-files.ts';
import { messageFor } from './message.ts';
import { withRelativePaths } from './relative-paths.ts';
import type { Work } from './work.ts';

/** The agents' changes among `all` that `git add -A` would take. */
async function addable(context: BranchContext, work: Work, all: RawChange[], committed: Entries): Promise<RawChange[]> {
  const { tree } = work.audit;
  // A file that the snapshots can no longer hold looks deleted in them.
  const isUnseen = among([...unseenIn(work.audit).keys()]);
  const changes = (await agentsChanges(context, work, tree, all, new Set(work.byproducts))).filter(
    ({ path }) => submoduleOf(context, path) === undefined && !isUnseen(path),
  );
  // Snapshots keep a file that has come to be ignored.
  const untracked = changes.flatMap(({ raw, status }) =>
    status === 'modified' && !committed.has(raw) && !context.tracked.has(raw) ? raw : [],
  );
  const ignored = await ignoredByTree(context.project.repo, tree, untracked);
  return changes.filter(({ raw }) => !ignored.has(raw));
}

/** The files that the work changed go in as the audit saw them, whole unless hidden. The `spared` and all others stay as in `parent`. */
export async function commitWork(
  context: BranchContext,
  work: Work,
  parent: string | null,
  hidden: Sources,
  spared: Set<string>,
): Promise<Pick<LoggedCommit, 'commit' | 'refused'>> {
  const { project, run, start } = context;
  const { repo } = project;
  const { base, audit } = work;
  const onto = parent ?? start;
  const [all, committed] = await Promise.all([rawChanges(repo, base.tree, audit.tree), entriesIn(repo, onto)]);
  const changes = (await addable(context, work, all, committed)).filter(({ path }) => !spared.has(path));
  const written = changes.filter(({ status }) => status !== 'deleted');
  const added = await asAdded(repo, { onto, snapshot: audit.tree, trusted: start }, written);

  const taken = changes.filter(({ status }) => status === 'deleted');
  const refused: string[] = [];
  for (const change of written) {
    const [whole, from] = [added.get(change.raw), hidden.get(change.raw)];
    const source = from && change.status === 'added' ? from : change.raw;
    const entry = whole && from ? await withoutLocalLines(context, work, onto, { entry: whole, source }) : whole;
    if (entry) taken.push({ ...change, entry });
    else if (from) refused.push(change.path);
  }
  const whole = new Set(written.flatMap(({ raw }) => (hidden.has(raw) ? [] : raw)));
  const before = new Map([...(await entriesIn(repo, base.tree))].filter(([raw]) => whole.has(raw)));
  const mixed = (await uncommitted(context, onto, base.tree, [committed, before])).map(fromRaw);
  const waivers = work.waivers.map((waiver) => fromRoot(repo, work.dir, waiver, all));
  const message = messageFor(run, withRelativePaths(repo, { ...work, waivers }), { mixed, refused }, context.style);
  const commit = await commitAsUser(repo, await amend(repo, onto, taken), { parent, message, date: work.endedAt });
  return { commit, refused };
}

/** A trailer is read elsewhere, where nobody knows the session's folder. A test's name needs none. */
function fromRoot(repo: Repository, dir: string, { subject, reason }: Excuse, changes: RawChange[]): Excuse {
  const paths = changes.map(({ path }) => path);
  const rooted = isAbsolute(subject) ? repoPath(repo, subject) : posix.join(dir, subject);
  const isPath = (dir !== '' || isAbsolute(subject)) && paths.some(pathMatcher(repo, '', [rooted]));
  return { subject: isPath ? rooted : subject, reason };
}
