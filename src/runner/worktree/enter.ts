// Gets the worktree of `run --worktree NAME` to its branch's latest commit, and says what the task will find there.

import { commitOf } from '../../git/commits.ts';
import { withoutFilters } from '../../git/filters.ts';
import { git } from '../../git/git.ts';
import type { RemoteBranch } from '../../git/remote-branch.ts';
import { fetchBranch, newerOf } from '../../git/remote-branch.ts';
import { currentBranch } from '../../git/repository.ts';
import { snapshot } from '../../git/snapshot.ts';
import { pathsBetween } from '../../git/trees.ts';
import { isUnfinished, runningRound } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { latestBranch } from '../../pull-request/left-out.ts';
import { isKitsFile } from '../../pull-request/users-files.ts';
import { attempt, messageOf } from '../../system/errors.ts';
import { clip, listSome, oneLine } from '../../system/text.ts';
import { activeRunner } from '../control.ts';
import { copyKit, makeWorktree, projectIn, requireFreeBranch, requireWorktree, worktreeNamed } from './open.ts';

export interface Entered {
  project: Project;
  remarks: string[];
}

/** Takes in what was pushed from elsewhere. Gives what the user should know of that. */
async function catchUp(here: Project, project: Project, name: string, remote: RemoteBranch): Promise<string | false> {
  const { repo } = project;
  const local = await commitOf(repo, `refs/heads/${name}`);
  const newer = local && (await newerOf(repo, name, local, remote));
  if (!newer || newer === 'local' || !remote.tip) return false;
  const stays = `The branch ${name} lacks commits of ${remote.label}, and stays as it is`;
  if (newer === 'diverged') return `${stays}, since it has commits of its own. Merge or rebase before you push.`;
  if (activeRunner(project) || runningRound(project.store.latest()) || (await currentBranch(repo)) !== name)
    return `${stays}.`;
  try {
    const off = await withoutFilters(repo);
    await git([...off, 'update-index', '-q', '--ignore-submodules', '--refresh'], { cwd: repo.root, allow: [1] });
    await git([...off, 'reset', '--quiet', '--keep', '--no-recurse-submodules', remote.tip], { cwd: repo.root });
  } catch (error) {
    return `${stays}: ${oneLine(messageOf(error).replace(/^.*?error: /s, ''))}`;
  }
  copyKit(here.root, project.root, repo.root);
  return `The branch ${name} has taken in what was pushed to ${remote.label}.`;
}

async function leftovers(project: Project, name: string): Promise<string | false> {
  const { repo, store } = project;
  const run = attempt(() => store.latest());
  if (!run || isUnfinished(run)) return false;
  const since = store.isPruned(run.id)
    ? []
    : await pathsBetween(repo, run.base.tree, (await snapshot(repo, run.base.tree)).tree);
  const paths = [...((await latestBranch(project, run.id))?.leftOut ?? []), ...since];
  const files = [...new Set(paths)].filter((path) => !isKitsFile(project, path));
  const among = files.length > 0 ? `, among the files that were left there (${oneLine(listSome(files))})` : '';
  return `The worktree ${name} is there already, from the ${run.status} run "${clip(oneLine(run.goal), 80)}". This task goes on top of its branch${among}. For a fresh start, give another name.`;
}

/** A worktree is made only once `requireReady` has found nothing that stands in the run's way. */
export async function openWorktree(
  here: Project,
  name: string,
  resume: boolean,
  requireReady: () => Promise<unknown>,
): Promise<Entered> {
  const { repo } = here;
  await requireFreeBranch(here, name);
  const existing = resume ? requireWorktree(here, name) : worktreeNamed(here, name);
  if (!existing) await requireReady();
  const remote = await fetchBranch(repo, name);
  const wasThere = Boolean(remote?.tip ?? (await commitOf(repo, `refs/heads/${name}`)));
  const project = await projectIn(existing ?? (await makeWorktree(here, name, remote)));
  const remarks = [
    remote?.problem &&
      `${remote.label} could not be fetched, so what was pushed there may be missing: ${clip(oneLine(remote.problem), 200)}`,
    remote && (await catchUp(here, project, name, remote)),
    !existing && wasThere && `The branch ${name} is there already, so this task goes on from its tip.`,
    existing && !resume && (await leftovers(project, name)),
  ];
  return { project, remarks: remarks.flatMap((remark) => remark || []) };
}
