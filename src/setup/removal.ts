// What `uninstall` would remove.

import { existsSync, realpathSync } from 'node:fs';
import { dirname, extname, join, relative, sep } from 'node:path';
import { findSection } from '../config/section.ts';
import { type KeptRef, keptRefs } from '../git/checkpoints.ts';
import { repoPath } from '../git/repo-path.ts';
import { listFiles } from '../git/user-index.ts';
import { type HostName, LAYOUT } from '../hosts/layout.ts';
import { runningRound } from '../journal/state.ts';
import { lessonsFile } from '../lessons/file.ts';
import type { Project } from '../project/project.ts';
import { STATE_FILES } from '../project/state-folder.ts';
import { storesOfAllWorktrees } from '../project/store.ts';
import { orphansIn } from '../recovery/prune.ts';
import { InputError } from '../system/errors.ts';
import { isAlive } from '../system/liveness.ts';
import { advice } from '../system/self.ts';
import { detectBuilds, detectChecks } from '../toolchains/detect.ts';
import { differs, type FileEdit, look } from './changes.ts';
import type { HostSetup } from './host-setup.ts';
import { hostNamed, hostsIn, hostTitles } from './hosts.ts';
import { newSection, withBuild } from './instructions-file.ts';
import { otherInstallations } from './place.ts';
import { pathsBefore, readReceipt } from './receipt.ts';
import { isUntouched, ROLE_NAMES, roleFiles } from './roles.ts';
import { installedScripts, sameText } from './scripts.ts';
import { otherSpellings } from './spellings.ts';
import { cutBlock } from './splice.ts';

export interface Removal {
  hosts: HostSetup[];
  /** The hosts that stay installed, and with them all that is shared. */
  staying: HostSetup[];
  changes: FileEdit[];
  /** Copies, in the git directory, of what the user has edited and is about to lose. */
  saved: FileEdit[];
  stateFolders: string[];
  /** The runs whose record stays. */
  kept: string[];
  /** The runs whose record or checkpoints go, a removed worktree's among them. */
  purged: string[];
  /** What becomes of the repository's lessons, if it has any. They are `shared` if another worktree may need them. */
  lessons?: 'kept' | 'shared' | 'removed';
  /** The other installations, which share this worktree's record and trust. */
  others: string[];
  /** An earlier `uninstall` was cut short. */
  resumes: boolean;
}

export const isNothing = ({ changes, purged, lessons, resumes }: Removal): boolean =>
  changes.every(({ isPrivate }) => isPrivate) && purged.length === 0 && lessons !== 'removed' && !resumes;

function hasLiveRound(project: Project): boolean {
  try {
    const run = project.store.latest();
    const host = run && runningRound(run)?.turn.host;
    return Boolean(host && isAlive(host));
  } catch {
    // A damaged journal must not keep the kit installed.
    return false;
  }
}

/** Those of this worktree's runs, and of runs that no worktree has any more. */
export async function checkpointsToPurge(project: Project): Promise<KeptRef[]> {
  const refs = await keptRefs(project.repo);
  const [ids, isOrphan] = [project.store.folders(), orphansIn(project)];
  return refs.filter((ref) => ids.includes(ref.run) || isOrphan(ref));
}

function isAsWritten({ root, repo }: Project, section: string): boolean {
  try {
    const found = detectChecks(root, repo.root);
    const respelled = found.flatMap((check, index) =>
      otherSpellings(check.run, root).map((run) => found.with(index, { ...check, run })),
    );
    const sections = [found, ...respelled].map((checks) => newSection(checks));
    const built = detectBuilds(root, repo.root).flatMap((run) =>
      sections.flatMap((text) => withBuild(text, run) ?? []),
    );
    return [...sections, ...built].some((text) => sameText(section, text));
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
export function fateOfLessons({ repo }: Project, purge: boolean): NonNullable<Removal['lessons']> {
  if (!purge) return 'kept';
  const [, ...linked] = storesOfAllWorktrees(repo.commonDir);
  const isMain = realpathSync.native(repo.commonDir) === realpathSync.native(dirname(repo.privateDir));
  return isMain && linked.every((store) => store.ids().length === 0) ? 'removed' : 'shared';
}

function fileRemovals(project: Project, names: string[]): FileEdit[] {
  const before = pathsBefore(project);
  return names
    .filter((name) => !before.includes(name))
    .map((name) => ({ ...look(project, name), path: join(project.root, name), next: undefined }));
}

interface EditedFile {
  /** That of its copy. */
  name: string;
  text: string;
}

const editedRoles = (hosts: HostSetup[], files: FileEdit[]): EditedFile[] =>
  hosts.flatMap(({ roles }) =>
    ROLE_NAMES.flatMap((role) => {
      const file = roles.roleFile(role);
      const text = files.find(({ name }) => name === file)?.text;
      return text === undefined || isUntouched(roles, role, text) ? [] : { name: role + extname(file), text };
    }),
  );

function copiesOf({ repo }: Project, edited: EditedFile[]): FileEdit[] {
  const folder = join(repo.privateDir, `uninstalled-${Date.now()}`);
  return edited.map(({ name, text }) => ({ name, path: join(folder, name), text: undefined, next: text }));
}

function planForHost(project: Project, host: HostSetup, staying: HostSetup[], others: string[]): Removal {
  const isThere = hostsIn(project).includes(host);
  const roles = isThere ? fileRemovals(project, roleFiles(host.roles)) : [];
  const changes = [...(isThere ? host.entryRemovals(project) : []), ...roles].filter(differs);
  const resumes = changes.length === 0 && host.hasRecordsLeft?.(project, others.length === 0) === true;
  const saved = copiesOf(project, editedRoles([host], roles));
  return { hosts: [host], staying, changes, saved, stateFolders: [], kept: [], purged: [], others, resumes };
}

/** With `only`, the other host stays if it is installed. */
export async function planUninstall(project: Project, purge: boolean, only?: HostName): Promise<Removal> {
  if (hasLiveRound(project)) {
    throw new InputError(`A round is running, and would go unchecked. Let it end, or run ${advice('abandon')}.`);
  }
  const others = await otherInstallations(project);
  const instructions = look(project, LAYOUT.instructions);
  const section = findSection(instructions.text ?? '');
  // Where the kit is gone, files with its names are those that an earlier uninstall left to the user.
  const isThere = project.installed || section !== undefined;
  const hosts = hostsIn({ ...project, installed: isThere });
  const staying = hosts.filter((host) => only !== undefined && host.name !== only);
  if (only && staying.length > 0) {
    if (!purge) return planForHost(project, hostNamed(only), staying, others);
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
  const own = isThere
    ? [...hosts.flatMap(({ roles }) => roleFiles(roles)), LAYOUT.settings, ...installedScripts(project.root)]
    : [];
  const files = fileRemovals(project, [...own, ...(isThere || purge ? state : [])]);
  const edited = editedRoles(hosts, files);
  const sectionText = section && instructions.text?.slice(section.start, section.end);
  if (sectionText && !isAsWritten(project, sectionText)) edited.push({ name: 'AGENTS-section.md', text: sectionText });
  return {
    hosts,
    staying,
    changes: [
      ...hosts.flatMap((host) => host.entryRemovals(project)),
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
    others,
    resumes: readReceipt(project.repo).leaving === repoPath(project.repo, project.root),
  };
}
