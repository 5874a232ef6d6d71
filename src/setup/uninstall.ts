// Carries out a `Removal`.
import { lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { recordingInstall } from '../audit/installation.ts';
import { deleteRefs } from '../git/checkpoints.ts';
import { prunePrivateObjects } from '../git/private-objects.ts';
import { repoPath } from '../git/repo-path.ts';
import { resetSnapshotRepo } from '../git/snapshot-repo.ts';
import { lessonsFile } from '../lessons/file.ts';
import { saveLessons } from '../lessons/store.ts';
import type { Project } from '../project/project.ts';
import { ifPresent } from '../system/files.ts';
import { removeAllTemporary } from '../workspace/temporary.ts';
import { applyChanges, differs } from './changes.ts';
import { HOSTS } from './hosts.ts';
import { FOLDERS } from './install.ts';
import { removeLeftovers } from './leftovers.ts';
import { pathsBefore, readReceipt, receiptChange } from './receipt.ts';
import { checkpointsToPurge, fateOfLessons, type Removal } from './removal.ts';

function removeIfEmpty(path: string): void {
  if (ifPresent(() => lstatSync(path))?.isDirectory() && readdirSync(path).length === 0) rmdirSync(path);
}

async function purgeObjects(project: Project): Promise<void> {
  const { repo } = project;
  await deleteRefs(repo, await checkpointsToPurge(project));
  resetSnapshotRepo(repo);
  await prunePrivateObjects(repo, Number.POSITIVE_INFINITY);
}

/** The part of an uninstall that leaves no host: the receipt and the private folder. */
async function clearRecords(project: Project, { kept, others }: Removal, purge: boolean): Promise<void> {
  const { repo, root } = project;
  const isLast = others.length === 0;
  const rest = { ...readReceipt(repo), leaving: undefined };
  delete rest.installations[repoPath(repo, root)];
  const receipt = receiptChange(repo, rest);
  const lessonsStay = fateOfLessons(project, purge) !== 'removed';
  if (purge && lessonsStay) await saveLessons(project);
  if (purge) await purgeObjects(project);
  if (isLast && kept.length === 0) removeAllTemporary(repo.privateDir);
  // With no run to keep, the private folder holds only caches, the lessons, and any copies of the user's edits.
  const isSpared = (name: string) =>
    name === basename(receipt.path) ||
    (!purge && name.startsWith('uninstalled-')) ||
    (lessonsStay && name.startsWith(basename(lessonsFile(repo))));
  for (const name of isLast && kept.length === 0 ? readdirSync(repo.privateDir) : []) {
    if (!isSpared(name)) rmSync(join(repo.privateDir, name), { recursive: true, force: true });
  }
  applyChanges([isLast ? { ...receipt, next: undefined } : receipt]);
  removeIfEmpty(repo.privateDir);
}

/**
 * Removes the kit, and returns what the hosts had to leave in their own records. The receipt is the first to change
 * and the last to go, so that a second `uninstall` finishes one that was killed at any point.
 */
export async function uninstall(project: Project, removal: Removal, purge: boolean): Promise<string[]> {
  const { repo, root } = project;
  const { hosts, changes, saved, staying, others } = removal;
  const [isWhole, isLast, before] = [staying.length === 0, others.length === 0, pathsBefore(project)];
  const concerned = HOSTS.filter((host) => hosts.includes(host) || (isWhole && host.hasRecordsLeft?.(project, isLast)));
  const finishers = await Promise.all(concerned.map((host) => host.prepareUninstall?.(project, changes, isLast)));

  const begun = isWhole ? [receiptChange(repo, { ...readReceipt(repo), leaving: repoPath(repo, root) })] : [];
  const write = () => applyChanges([...begun, ...saved, ...changes].filter(differs));
  // A run can go on in the other host, and must not take this for an agent's doing.
  await (isWhole ? write() : recordingInstall(repo, root, write));
  removeLeftovers(project);
  const ofHosts = (isWhole && removal.resumes ? HOSTS : hosts).flatMap(({ folders }) => folders);
  for (const name of [...ofHosts, ...(isWhole ? FOLDERS : []), ...removal.stateFolders]) {
    if (!before.includes(name)) removeIfEmpty(join(root, name));
  }

  const left = await Promise.all(finishers.map((finish) => finish?.()));
  if (isWhole) await clearRecords(project, removal, purge);
  return left.filter((note) => note !== undefined);
}
