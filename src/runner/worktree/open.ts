// Finds or makes the linked worktree of `--worktree NAME`.
import { cpSync, existsSync, lstatSync, mkdirSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commitOf, isBranchName, requireIdentity } from '../../git/commits.ts';
import { git } from '../../git/git.ts';
import { repoPath } from '../../git/repo-path.ts';
import { findRepository } from '../../git/repository.ts';
import { type Worktree, worktreesFolder, worktreesOf, writeMark } from '../../git/run-worktrees.ts';
import { CLAUDE_LAYOUT, LAYOUT } from '../../hosts/layout.ts';
import { findProject, type Project } from '../../project/project.ts';
import { attempt, InputError, messageOf } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { resolvesWithin } from '../../system/paths.ts';
import { clip, listSome, oneLine } from '../../system/text.ts';

const shown = (name: string): string => `"${clip(oneLine(name), 80)}"`;

export const worktreeNamed = ({ repo }: Project, name: string): Worktree | undefined =>
  worktreesOf(repo).find((worktree) => worktree.name === name);

export function requireWorktree(project: Project, name: string): Worktree {
  const worktree = worktreeNamed(project, name);
  if (worktree) return worktree;
  const names = worktreesOf(project.repo).map((each) => each.name);
  const next = names.length > 0 ? `There are: ${listSome(names, 10)}.` : '`run --worktree NAME --task TEXT` makes one.';
  throw new InputError(`There is no worktree ${shown(name)}. ${next}`);
}

/** The worktree's project, seen from the folder that its first call was made in. */
export const projectIn = ({ root, dir }: Worktree): Promise<Project> =>
  findProject(existsSync(join(root, dir)) ? join(root, dir) : root);

/** Checks HEAD out on the new branch `name`, and gives it the kit as the user has it, committed or not. */
export async function makeWorktree(project: Project, name: string): Promise<Worktree> {
  const { repo } = project;
  if (!(await isBranchName(repo, name)))
    throw new InputError(`${shown(name)} is no name that git allows for a branch.`);
  const head = await commitOf(repo, 'HEAD');
  if (!head) throw new InputError('A worktree starts from a commit, and there is none yet. Commit your files first.');
  await requireIdentity(repo);
  const root = join(worktreesFolder(repo), name.replaceAll('/', '-'));
  mkdirSync(join(repo.commonDir, 'lh'), { recursive: true });
  const make = async () => worktreeNamed(project, name) ?? add(project, name, root, head);
  // Git cannot add one worktree while it is adding another.
  return withLock(join(repo.commonDir, 'lh', 'worktrees'), make, 3_600_000);
}

async function add(project: Project, name: string, folder: string, head: string): Promise<Worktree> {
  const { repo } = project;
  if (await commitOf(repo, `refs/heads/${name}`)) {
    throw new InputError(`There is a branch ${name} already. Give another name, or delete that branch.`);
  }
  if (existsSync(folder)) throw new InputError(`${folder} is in the way. Give another name, or remove it.`);
  // Closed until `prepare` has given its files their permissions.
  mkdirSync(dirname(folder), { recursive: true });
  mkdirSync(folder, 0o700);
  await git(['worktree', 'add', '--quiet', '--no-track', '-b', name, folder, head], { cwd: repo.root }).catch(
    (error) => {
      attempt(() => rmdirSync(folder));
      throw new InputError(`The worktree could not be made: ${messageOf(error).replace(/^.*fatal: /s, '')}`);
    },
  );
  const root = realpathSync.native(folder);
  const mark = { name, source: repo.root, dir: repoPath(repo, project.cwd), prepared: false };
  copyKit(project.root, join(root, repoPath(repo, project.root)), root);
  mkdirSync(join(root, mark.dir), { recursive: true });
  writeMark(await findRepository(root), mark);
  return { ...mark, root };
}

/** A link that git has checked out, such as AGENTS.md to CLAUDE.md, stays one if it leads to a file of the worktree. */
function copyKit(from: string, to: string, root: string): void {
  const { folder, settings, local, roles, servers } = CLAUDE_LAYOUT;
  // That folder holds much besides the kit, so its files are copied one by one, and never through a link.
  const isLink = lstatSync(join(to, folder), { throwIfNoEntry: false })?.isSymbolicLink();
  const names = [LAYOUT.instructions, dirname(LAYOUT.config), servers, ...(isLink ? [] : [settings, local, roles])];
  for (const name of names.filter((each) => existsSync(join(from, each)))) {
    const target = ifPresent(() => realpathSync.native(join(to, name)));
    const isInside = target !== undefined && resolvesWithin(root, target);
    if (!isInside) rmSync(join(to, name), { force: true });
    cpSync(join(from, name), isInside ? target : join(to, name), { recursive: true, dereference: true });
  }
}
