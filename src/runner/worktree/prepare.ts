import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join, posix } from 'node:path';
import { isKitFile } from '../../audit/kit-files.ts';
import { readSettings } from '../../config/lh-toml.ts';
import { commitOf, isAncestor } from '../../git/commits.ts';
import { git } from '../../git/git.ts';
import { listIgnored } from '../../git/listing.ts';
import { repoPath } from '../../git/repo-path.ts';
import { findRepository } from '../../git/repository.ts';
import { type WorktreeMark, writeMark } from '../../git/run-worktrees.ts';
import { pathsBetween } from '../../git/trees.ts';
import { startRecord } from '../../git/withholding.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { runnerFolder } from '../../project/runner-files.ts';
import { InputError } from '../../system/errors.ts';
import { openMasked } from '../../system/masked-output.ts';
import { usersFolders } from '../../system/search-path.ts';
import { shellArgv } from '../../system/shell.ts';
import { supervise } from '../../system/supervised.ts';
import { clipStart, listSome, oneLine } from '../../system/text.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import { copyDependencies } from '../../workspace/copy/worktree.ts';
import { matchPermissions } from './permissions.ts';
import { fillSubmodules } from './submodules.ts';

const SETUP = `\`setup\` in ${LAYOUT.settings}`;

/** The user's own command, outside the sandbox. The worktree holds no agent's work yet. */
async function runSetup(project: Project, command: string, source: string, stopped: AbortSignal): Promise<void> {
  const log = join(runnerFolder(project), 'setup.log');
  const greeting = `$ ${oneLine(command)}`;
  const argv = shellArgv({ command, cwd: project.root, env: { LH_CHECKOUT: source }, greeting });
  const env = { PATH: usersFolders().join(delimiter) };
  const { fd, close } = openMasked(log);
  const child = supervise(argv, { cwd: project.root, env, stdout: fd as 1, stderr: fd as 2 });
  stopped.addEventListener('abort', child.stop);
  const { exitCode } = await child.process;
  close();
  stopped.throwIfAborted();
  if (exitCode === 0) return;
  const said = clipStart(oneLine(readFileSync(log, 'utf8')), 600);
  throw new InputError(`${SETUP} ended with exit code ${exitCode}: ${said} (all of it is in ${log})`);
}

async function uncommittedIn(source: string, dir: string): Promise<string[]> {
  const rows = (await git(['status', '--porcelain', '-z', '--no-renames'], { cwd: source })).split('\0');
  const isKits = (name: string) => isKitFile(name) || name === '.codex/' || name === '.claude/';
  return rows.flatMap((row) =>
    row && !isKits(posix.relative(dir, row.slice(3)) + (row.endsWith('/') ? '/' : '')) ? row.slice(3) : [],
  );
}

/** Gets a new worktree its dependencies. Gives what the user should know of how it differs from their checkout. */
export async function prepare(project: Project, mark: WorktreeMark, stopped: AbortSignal): Promise<string[]> {
  const { repo } = project;
  const dir = repoPath(repo, project.root);
  // From the user's checkout, where they fix it after a failure.
  const { setup: wanted } = readSettings(join(mark.source, dir));
  const source = await findRepository(mark.source);
  const [head, tip] = (await Promise.all([commitOf(source, 'HEAD'), commitOf(repo, 'HEAD')])) as [string, string];
  // A branch may hold what an agent or a stranger wrote, and `npm ci` would run that.
  const isUsers = await isAncestor(repo, tip, head);
  const setup = isUsers ? wanted : undefined;
  const manifests = (await pathsBetween(repo, head, tip)).filter((path) =>
    TOOLCHAINS.some(({ packages }) => packages?.manifests.test(path)),
  );
  const empty = await fillSubmodules(mark.source, repo.root);
  const leftOut = setup === undefined ? await copyDependencies(mark.source, repo.root, stopped) : [];
  matchPermissions(mark.source, repo.root);
  if (setup !== undefined) await runSetup(project, setup, mark.source, stopped);
  const isCopied = (path: string) => path.endsWith('/') && existsSync(join(repo.root, path));
  const uncommitted = (await uncommittedIn(mark.source, dir)).filter((path) => !isCopied(path));
  // The commit may lack a rule by which the user's checkout ignores a file that has been copied.
  await startRecord(repo, await listIgnored(source));
  writeMark(repo, { ...mark, prepared: true });
  return [
    uncommitted.length > 0 && `The worktree lacks what you have not committed: ${oneLine(listSome(uncommitted))}.`,
    leftOut.length > 0 && `Not copied into the worktree: ${oneLine(listSome(leftOut))}. If it is needed, use ${SETUP}.`,
    empty.length > 0 && `These submodules could not be filled from your checkout: ${oneLine(listSome(empty))}.`,
    setup !== wanted && `${SETUP} was not run, since it would run the branch's code outside the sandbox.`,
    setup === undefined &&
      manifests.length > 0 &&
      `The dependencies are your checkout's, and the branch differs in ${oneLine(listSome(manifests))}. With \`install = true\` in ${LAYOUT.settings}, an executor can install them.`,
  ].filter((warning) => warning !== false);
}
