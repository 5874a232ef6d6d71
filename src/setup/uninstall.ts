// What `uninstall` removes.

import { existsSync, lstatSync, readdirSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { keptRefs, listFiles } from '../git/ordinary.ts';
import { deleteRefs } from '../git/refs.ts';
import { type Request, withAppServer } from '../hosts/codex/app-server.ts';
import { editUserConfig, readView } from '../hosts/codex/trust.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { findSection } from '../run/input/section.ts';
import { storesOfAllWorktrees } from '../run/journal/store.ts';
import { lessonsFile } from '../run/lessons/file.ts';
import { saveLessons } from '../run/lessons/store.ts';
import { type Project, repoPath } from '../run/project.ts';
import { InputError, messageOf } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { detectChecks } from '../toolchains/detect.ts';
import { applyChanges, type Change, differs, look } from './changes.ts';
import { distrust } from './commit.ts';
import { withoutEntries } from './config-file.ts';
import { FOLDERS } from './install.ts';
import { newSection } from './instructions-file.ts';
import { removeLeftovers } from './leftovers.ts';
import { withoutLoopback } from './loopback-config.ts';
import { hooksHome, otherInstallations } from './place.ts';
import { readReceipt, receiptChange } from './receipt.ts';
import { isUntouched, ROLE_NAMES, roleFile } from './role-file.ts';
import { installedScripts, sameText } from './scripts.ts';
import { otherSpellings } from './spellings.ts';
import { cutBlock } from './splice.ts';
import { makeTrustMoves, noteTrustMoves } from './trust-moves.ts';

export interface Removal {
  changes: Change[];
  /** Copies, in the git directory, of what the user has edited and is about to lose. */
  saved: Change[];
  stateFolders: string[];
  /** The runs whose record stays. */
  kept: string[];
  /** What becomes of the repository's lessons, if it has any. They are `shared` if another worktree may need them. */
  lessons?: 'kept' | 'shared' | 'removed';
  /** Whether no other installation shares this worktree's record and trust. */
  last: boolean;
  /** An earlier `uninstall` was cut short. */
  resumes: boolean;
}

const pathsBefore = ({ repo, root }: Project): string[] => readReceipt(repo).installations[repoPath(repo, root)] ?? [];

function isAsWritten({ root, repo }: Project, section: string): boolean {
  try {
    const found = detectChecks(root, repo.root);
    const respelled = found.flatMap((check, index) =>
      otherSpellings(check.run, root).map((run) => found.with(index, { ...check, run })),
    );
    return [found, ...respelled].some((checks) => sameText(section, newSection(checks)));
  } catch {
    return false;
  }
}

/** The one by which a folder is found goes last. */
const STATE_FILES = ['next.yaml', '.gitignore', 'verified.md'];

/** From the project's folder. A run leaves one wherever a session was started. */
async function findStateFolders({ repo, root }: Project, everywhere: boolean): Promise<string[]> {
  const files = everywhere ? await listFiles(repo, '--others', `:(glob)**/${LAYOUT.state}/verified.md`) : [];
  const folders = files.map((file) => relative(root, join(repo.root, dirname(file))).replaceAll(sep, '/'));
  return [...new Set([LAYOUT.state, ...folders])];
}

/** Only the main checkout's `--purge` takes them, and only once no linked worktree has a run on record. */
function fateOfLessons({ repo }: Project, purge: boolean): NonNullable<Removal['lessons']> {
  if (!purge) return 'kept';
  const [, ...linked] = storesOfAllWorktrees(repo.commonDir);
  const isMain = realpathSync.native(repo.commonDir) === realpathSync.native(dirname(repo.privateDir));
  return isMain && linked.every((store) => store.ids().length === 0) ? 'removed' : 'shared';
}

export async function planUninstall(project: Project, purge: boolean): Promise<Removal> {
  const others = await otherInstallations(project);
  if (purge && others.length > 0) {
    throw new InputError(
      `The installation in ${others[0] || 'the root'} shares this run history. Uninstall without --purge.`,
    );
  }
  const kept = purge ? [] : project.store.ids();
  const [config, instructions] = [look(project, LAYOUT.config), look(project, LAYOUT.instructions)];
  const section = findSection(instructions.text ?? '');
  const stateFolders = kept.length > 0 ? [] : await findStateFolders(project, purge);
  const state = stateFolders.flatMap((folder) => STATE_FILES.map((name) => `${folder}/${name}`));
  const before = pathsBefore(project);
  // Where the kit is gone, files with its names are those that an earlier uninstall left to the user.
  const isThere = project.installed || section !== undefined;
  const own = isThere ? [...ROLE_NAMES.map(roleFile), LAYOUT.settings, ...installedScripts(project.root)] : [];
  const files = [...own, ...(isThere || purge ? state : [])]
    .filter((name) => !before.includes(name))
    .map((name) => ({ ...look(project, name), path: join(project.root, name), next: undefined }));
  const edited = ROLE_NAMES.flatMap((role) => {
    const text = files.find(({ name }) => name === roleFile(role))?.text;
    return text === undefined || isUntouched(role, text) ? [] : [[`${role}.toml`, text]];
  });
  const sectionText = section && instructions.text?.slice(section.start, section.end);
  if (sectionText && !isAsWritten(project, sectionText)) edited.push(['AGENTS-section.md', sectionText]);
  const folder = join(project.repo.privateDir, `uninstalled-${Date.now()}`);
  return {
    changes: [
      { ...config, next: config.text && withoutEntries(withoutLoopback(config.text)) },
      { ...instructions, next: section ? cutBlock(instructions.text ?? '', section) : instructions.text },
      ...files,
    ].filter(differs),
    saved: purge ? [] : edited.map(([name = '', next]) => ({ name, path: join(folder, name), text: undefined, next })),
    stateFolders,
    kept,
    lessons: existsSync(lessonsFile(project.repo)) ? fateOfLessons(project, purge) : undefined,
    last: others.length === 0,
    resumes: readReceipt(project.repo).leaving === repoPath(project.repo, project.root),
  };
}

function removeIfEmpty(path: string): void {
  if (ifPresent(() => lstatSync(path))?.isDirectory() && readdirSync(path).length === 0) rmdirSync(path);
}

async function removeCheckpoints({ repo, store }: Project): Promise<void> {
  const ids = store.ids();
  await deleteRefs(
    repo,
    (await keptRefs(repo)).filter(({ run }) => ids.includes(run)),
  );
}

/** Gives the reason why `work` could not be done, which is no reason to keep the kit. */
async function withCodex(project: Project, work: (request: Request) => Promise<void>): Promise<string | undefined> {
  // A linked worktree's hooks are the main checkout's, and so is their trust.
  if (hooksHome(project) !== project.root) return undefined;
  return withAppServer(project.root, work).then(() => undefined, messageOf);
}

/**
 * Removes the kit. Returns why its trust entries are still in the user's config, if they are. The receipt is the first
 * to change and the last to go, so that a second `uninstall` finishes one that was killed at any point.
 */
export async function commitUninstall(project: Project, removal: Removal, purge: boolean): Promise<string | undefined> {
  const { repo, root } = project;
  const { changes, saved, kept, last } = removal;
  const { installations, trusted } = readReceipt(repo);
  const [dir, before] = [repoPath(repo, root), pathsBefore(project)];
  const unnoted = await withCodex(project, (request) => noteTrustMoves(request, project, changes));
  applyChanges([receiptChange(repo, { installations, trusted, leaving: dir }), ...saved, ...changes].filter(differs));
  removeLeftovers(project);
  for (const name of [...FOLDERS, ...removal.stateFolders]) if (!before.includes(name)) removeIfEmpty(join(root, name));

  const trustProblem = await withCodex(project, async (request) => {
    if (unnoted) await noteTrustMoves(request, project, changes);
    await makeTrustMoves(request, project);
    const view = await readView(request, root);
    const ours = last && trusted && view.user.projects?.[trusted]?.trust_level === 'trusted';
    if (ours) await editUserConfig(request, [distrust(trusted, view)]);
  });

  delete installations[dir];
  const receipt = receiptChange(repo, { installations, trusted: last ? undefined : trusted });
  const lessonsStay = fateOfLessons(project, purge) !== 'removed';
  if (purge && lessonsStay) await saveLessons(project);
  if (purge) await removeCheckpoints(project);
  // With no run to keep, the private folder holds only caches, the lessons, and any copies of the user's edits.
  const isSpared = (name: string) =>
    name === basename(receipt.path) ||
    (!purge && name.startsWith('uninstalled-')) ||
    (lessonsStay && name.startsWith(basename(lessonsFile(repo))));
  for (const name of last && kept.length === 0 ? readdirSync(repo.privateDir) : []) {
    if (!isSpared(name)) rmSync(join(repo.privateDir, name), { recursive: true, force: true });
  }
  applyChanges([last ? { ...receipt, next: undefined } : receipt]);
  removeIfEmpty(repo.privateDir);
  return trustProblem;
}
