// What `uninstall` removes.

import { existsSync, lstatSync, readdirSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, extname, join, relative, sep } from 'node:path';
import { recordingInstall } from '../audit/installation.ts';
import { findSection } from '../config/section.ts';
import { deleteRefs, type KeptRef, keptRefs } from '../git/checkpoints.ts';
import { prunePrivateObjects } from '../git/private-objects.ts';
import { resetSnapshotRepo } from '../git/snapshot-repo.ts';
import { listFiles } from '../git/user-index.ts';
import { type Request, withAppServer } from '../hosts/codex/app-server.ts';
import { editUserConfig, readView } from '../hosts/codex/trust.ts';
import { type HostName, LAYOUT } from '../hosts/layout.ts';
import { lessonsFile } from '../lessons/file.ts';
import { saveLessons } from '../lessons/store.ts';
import { type Project, repoPath } from '../project/project.ts';
import { STATE_FILES } from '../project/state-folder.ts';
import { storesOfAllWorktrees } from '../project/store.ts';
import { orphansIn } from '../recovery/prune.ts';
import { InputError, messageOf } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { detectChecks } from '../toolchains/detect.ts';
import { removeAllTemporary } from '../workspace/temporary.ts';
import { applyChanges, type Change, differs, look } from './changes.ts';
import { claudeEntryRemovals } from './claude/json-files.ts';
import { withoutEntries } from './codex/config-file.ts';
import { withoutLoopback } from './codex/loopback.ts';
import { ROLE_NAMES } from './codex/role-file.ts';
import { distrust } from './codex/trust.ts';
import { hasTrustMoves, makeTrustMoves, noteTrustMoves } from './codex/trust-moves.ts';
import { HOST_FOLDERS, HOSTS, hostsIn, hostTitles } from './hosts.ts';
import { FOLDERS } from './install.ts';
import { newSection } from './instructions-file.ts';
import { removeLeftovers } from './leftovers.ts';
import { hooksHome, otherInstallations } from './place.ts';
import { pathsBefore, readReceipt, receiptChange } from './receipt.ts';
import { isUntouched, ROLE_FORMATS, roleFiles } from './roles.ts';
import { installedScripts, sameText } from './scripts.ts';
import { otherSpellings } from './spellings.ts';
import { cutBlock } from './splice.ts';

export interface Removal {
  hosts: HostName[];
  /** The hosts that stay installed, and with them all that is shared. */
  staying: HostName[];
  changes: Change[];
  /** Copies, in the git directory, of what the user has edited and is about to lose. */
  saved: Change[];
  stateFolders: string[];
  /** The runs whose record stays. */
  kept: string[];
  /** The runs whose record or checkpoints go, a removed worktree's among them. */
  purged: string[];
  /** What becomes of the repository's lessons, if it has any. They are `shared` if another worktree may need them. */
  lessons?: 'kept' | 'shared' | 'removed';
  /** Whether no other installation shares this worktree's record and trust. */
  last: boolean;
  /** An earlier `uninstall` was cut short. */
  resumes: boolean;
}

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

function entryRemovals(project: Project, host: HostName): Change[] {
  if (host === 'claude') return claudeEntryRemovals(project);
  const config = look(project, LAYOUT.config);
  return [{ ...config, next: config.text && withoutEntries(withoutLoopback(config.text)) }];
}

function fileRemovals(project: Project, names: string[]): Change[] {
  const before = pathsBefore(project);
  return names
    .filter((name) => !before.includes(name))
    .map((name) => ({ ...look(project, name), path: join(project.root, name), next: undefined }));
}

/** Each with the name of its copy. */
const editedRoles = (hosts: HostName[], files: Change[]): string[][] =>
  hosts.flatMap((host) =>
    ROLE_NAMES.flatMap((role) => {
      const file = ROLE_FORMATS[host].roleFile(role);
      const text = files.find(({ name }) => name === file)?.text;
      return text === undefined || isUntouched(host, role, text) ? [] : [[role + extname(file), text]];
    }),
  );

function copiesOf({ repo }: Project, edited: string[][]): Change[] {
  const folder = join(repo.privateDir, `uninstalled-${Date.now()}`);
  return edited.map(([name = '', next]) => ({ name, path: join(folder, name), text: undefined, next }));
}

function planForHost(project: Project, host: HostName, staying: HostName[], last: boolean): Removal {
  const hosts = hostsIn(project).filter((name) => name === host);
  const roles = fileRemovals(project, hosts.flatMap(roleFiles));
  const changes = [...hosts.flatMap((name) => entryRemovals(project, name)), ...roles].filter(differs);
  const resumes = host === 'codex' && changes.length === 0 && leavesTrust(project, last);
  const saved = copiesOf(project, editedRoles(hosts, roles));
  return { hosts: [host], staying, changes, saved, stateFolders: [], kept: [], purged: [], last, resumes };
}

/** Whether Codex's own config has something left to be taken back. */
const leavesTrust = (project: Project, last: boolean): boolean =>
  hasTrustMoves(project) || (last && readReceipt(project.repo).trusted !== undefined);

/** With `only`, the other host stays if it is installed. */
export async function planUninstall(project: Project, purge: boolean, only?: HostName): Promise<Removal> {
  const others = await otherInstallations(project);
  const instructions = look(project, LAYOUT.instructions);
  const section = findSection(instructions.text ?? '');
  // Where the kit is gone, files with its names are those that an earlier uninstall left to the user.
  const isThere = project.installed || section !== undefined;
  const hosts = hostsIn({ ...project, installed: isThere });
  const staying = hosts.filter((host) => only !== undefined && host !== only);
  if (only && staying.length > 0) {
    if (!purge) return planForHost(project, only, staying, others.length === 0);
    throw new InputError(
      `${hostTitles(staying, 'and')} shares this run history. Uninstall without --purge, or without --host.`,
    );
  }
  if (purge && others.length > 0) {
    throw new InputError(
      `The installation in ${others[0] || 'the root'} shares this run history. Uninstall without --purge.`,
    );
  }
  const kept = purge ? [] : project.store.ids();
  const stateFolders = kept.length > 0 ? [] : await findStateFolders(project, purge);
  const state = stateFolders.flatMap((folder) => STATE_FILES.map((name) => `${folder}/${name}`));
  const own = isThere ? [...hosts.flatMap(roleFiles), LAYOUT.settings, ...installedScripts(project.root)] : [];
  const files = fileRemovals(project, [...own, ...(isThere || purge ? state : [])]);
  const edited = editedRoles(hosts, files);
  const sectionText = section && instructions.text?.slice(section.start, section.end);
  if (sectionText && !isAsWritten(project, sectionText)) edited.push(['AGENTS-section.md', sectionText]);
  return {
    hosts,
    staying,
    changes: [
      ...hosts.flatMap((host) => entryRemovals(project, host)),
      { ...instructions, next: section ? cutBlock(instructions.text ?? '', section) : instructions.text },
      ...files,
    ].filter(differs),
    saved: purge ? [] : copiesOf(project, edited),
    stateFolders,
    kept,
    purged: purge
      ? [...new Set([...project.store.ids(), ...(await checkpointsToPurge(project)).map(({ run }) => run)])]
      : [],
    lessons: existsSync(lessonsFile(project.repo)) ? fateOfLessons(project, purge) : undefined,
    last: others.length === 0,
    resumes: readReceipt(project.repo).leaving === repoPath(project.repo, project.root),
  };
}

function removeIfEmpty(path: string): void {
  if (ifPresent(() => lstatSync(path))?.isDirectory() && readdirSync(path).length === 0) rmdirSync(path);
}

/** Those of this worktree's runs, and of runs that no worktree has any more. */
async function checkpointsToPurge(project: Project): Promise<KeptRef[]> {
  const refs = await keptRefs(project.repo);
  const [ids, isOrphan] = [project.store.folders(), orphansIn(project)];
  return refs.filter((ref) => ids.includes(ref.run) || isOrphan(ref));
}

async function purgeObjects(project: Project): Promise<void> {
  const { repo } = project;
  await deleteRefs(repo, await checkpointsToPurge(project));
  resetSnapshotRepo(repo);
  await prunePrivateObjects(repo, Number.POSITIVE_INFINITY);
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
  const { hosts, changes, saved, kept, last } = removal;
  const { installations, trusted } = readReceipt(repo);
  const [dir, before] = [repoPath(repo, root), pathsBefore(project)];
  const isWhole = removal.staying.length === 0;
  const concernsCodex = hosts.includes('codex') || (isWhole && leavesTrust(project, last));
  const inCodex: typeof withCodex = async (...what) => (concernsCodex ? withCodex(...what) : undefined);
  const unnoted = await inCodex(project, (request) => noteTrustMoves(request, project, changes));
  const all = [
    ...(isWhole ? [receiptChange(repo, { installations, trusted, leaving: dir })] : []),
    ...saved,
    ...changes,
  ];
  const write = () => applyChanges(all.filter(differs));
  // A run can go on in the other host, and must not take this for an agent's doing.
  await (isWhole ? write() : recordingInstall(repo, root, write));
  removeLeftovers(project);
  const ofHosts = (isWhole && removal.resumes ? HOSTS : hosts).flatMap((host) => HOST_FOLDERS[host]);
  for (const name of [...ofHosts, ...(isWhole ? FOLDERS : []), ...removal.stateFolders]) {
    if (!before.includes(name)) removeIfEmpty(join(root, name));
  }

  const trustProblem = await inCodex(project, async (request) => {
    if (unnoted) await noteTrustMoves(request, project, changes);
    await makeTrustMoves(request, project);
    const view = await readView(request, root);
    const ours = last && trusted && view.user.projects?.[trusted]?.trust_level === 'trusted';
    if (ours) await editUserConfig(request, [distrust(trusted, view)]);
  });
  if (!isWhole) {
    if (concernsCodex && last && !trustProblem) applyChanges([receiptChange(repo, { installations })].filter(differs));
    return trustProblem;
  }

  delete installations[dir];
  const receipt = receiptChange(repo, { installations, trusted: last ? undefined : trusted });
  const lessonsStay = fateOfLessons(project, purge) !== 'removed';
  if (purge && lessonsStay) await saveLessons(project);
  if (purge) await purgeObjects(project);
  if (last && kept.length === 0) removeAllTemporary(repo.privateDir);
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
