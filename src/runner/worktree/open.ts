// Finds or makes the linked worktree of `--worktree NAME`.

import { cpSync, existsSync, lstatSync, mkdirSync, readlinkSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkoutOf, commitOf, isAncestor, isBranchName, requireIdentity } from '../../git/commits.ts';
import { withoutFilters } from '../../git/filters.ts';
import { git } from '../../git/git.ts';
import type { RemoteBranch } from '../../git/remote-branch.ts';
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
  const next = names.length > 0 ? ` There are: ${listSome(names, 10)}.` : '';
  throw new InputError(
    `There is no worktree ${shown(name)}.${next} \`run --worktree NAME --task TEXT\` makes one, also for a branch that exists.`,
  );
}

/** The worktree's project, seen from the folder that its first call was made in. */
export const projectIn = ({ root, dir }: Worktree): Promise<Project> =>
  findProject(existsSync(join(root, dir)) ? join(root, dir) : root);

/**
 * Checks out the branch `name`, which starts from HEAD if neither this repository nor its remote has it. The worktree
 * gets the kit as the user has it, committed or not.
 */
export async function makeWorktree(project: Project, name: string, remote?: RemoteBranch): Promise<Worktree> {
  const { repo } = project;
  const start = remote?.tip ?? (await commitOf(repo, 'HEAD'));
  if (!start) throw new InputError('A worktree starts from a commit, and there is none yet. Commit your files first.');
  await requireIdentity(repo);
  const root = join(worktreesFolder(repo), name.replaceAll('/', '-'));
  mkdirSync(join(repo.commonDir, 'lh'), { recursive: true });
  const make = async () => worktreeNamed(project, name) ?? add(project, name, root, start);
  // Git cannot add one worktree while it is adding another.
  return withLock(join(repo.commonDir, 'lh', 'worktrees'), make, 3_600_000);
}

/** Throws unless a worktree can have this name. */
export async function requireFreeBranch(project: Project, name: string): Promise<void> {
  const { repo } = project;
  if (!(await isBranchName(repo, name)))
    throw new InputError(`${shown(name)} is no name that git allows for a branch.`);
  const checkout = !worktreeNamed(project, name) && (await checkoutOf(repo, name));
  if (!checkout) return;
  const way = existsSync(checkout)
    ? 'Work there, or switch that to another branch'
    : 'That folder is gone: run `git worktree prune`';
  throw new InputError(`The branch ${name} is checked out in ${checkout}. ${way}.`);
}

async function add(project: Project, name: string, folder: string, start: string): Promise<Worktree> {
  const { repo } = project;
  const isThere = await commitOf(repo, `refs/heads/${name}`);
  const off = (await isAncestor(repo, isThere ?? start, (await commitOf(repo, 'HEAD')) ?? start))
    ? []
    : await withoutFilters(repo);
  if (existsSync(folder)) throw new InputError(`${folder} is in the way. Give another name, or remove it.`);
  // Closed until `prepare` has given its files their permissions.
  mkdirSync(dirname(folder), { recursive: true });
  mkdirSync(folder, 0o700);
  await git(
    [...off, 'worktree', 'add', '--quiet', ...(isThere ? [folder, name] : ['--no-track', '-b', name, folder, start])],
    {
      cwd: repo.root,
    },
  ).catch((error) => {
    attempt(() => rmdirSync(folder));
    throw new InputError(`The worktree could not be made: ${messageOf(error).replace(/^.*fatal: /s, '')}`);
  });
  const root = realpathSync.native(folder);
  const mark = { name, source: repo.root, dir: repoPath(repo, project.cwd), prepared: false };
  copyKit(project.root, join(root, repoPath(repo, project.root)), root);
  mkdirSync(join(root, mark.dir), { recursive: true });
  const made = await findRepository(root);
  writeMark(made, mark);
  return { ...mark, root, privateDir: made.privateDir };
}

/**
 * What the branch has in place of the kit's files goes, since it could open the sandbox. A link that git has checked
 * out, such as AGENTS.md to CLAUDE.md, stays one if it leads to a file of the worktree.
 */
export function copyKit(from: string, to: string, root: string): void {
  const { folder, settings, local, roles, servers } = CLAUDE_LAYOUT;
  const isLink = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink(join(to, folder)) && !isLink(join(from, folder))) rmSync(join(to, folder));
  // That folder holds much besides the kit, so its files are copied one by one, and never through a link.
  const claudes = isLink(join(to, folder)) ? [] : [settings, local, roles];
  for (const name of [LAYOUT.instructions, dirname(LAYOUT.config), servers, ...claudes]) {
    const isSameLink =
      isLink(join(from, name)) &&
      isLink(join(to, name)) &&
      readlinkSync(join(from, name)) === readlinkSync(join(to, name));
    const linked = isSameLink && ifPresent(() => realpathSync.native(join(to, name)));
    const target = linked && linked !== root && resolvesWithin(root, linked) ? linked : join(to, name);
    rmSync(target, { force: true, recursive: true });
    if (existsSync(join(from, name))) cpSync(join(from, name), target, { recursive: true, dereference: true });
  }
}
