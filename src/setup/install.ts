// What `init` writes.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { recordingInstall } from '../audit/installation.ts';
import { securePrivateFolder } from '../git/private-folder.ts';
import { repoPath } from '../git/repo-path.ts';
import { LAYOUT } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { applyChanges, differs, type FileEdit, look } from './changes.ts';
import type { Consents, HostSetup, Installation } from './host-setup.ts';
import { HOSTS, hostsIn } from './hosts.ts';
import { type SectionChoices, withSection } from './instructions-file.ts';
import { removeLeftovers } from './leftovers.ts';
import { readReceipt, receiptChange } from './receipt.ts';
import { roleChanges, roleFiles, type SettingsByRole } from './roles.ts';
import { scriptChanges } from './scripts.ts';

export interface Choices extends SectionChoices {
  hosts: HostSetup[];
  roles: SettingsByRole;
  consents: Consents;
}

const STATE_IGNORE = `${LAYOUT.state}/.gitignore`;

/** Those that all hosts share, deepest first. */
export const FOLDERS = [LAYOUT.scripts, '.codex', LAYOUT.state];

/** The files that differ from what they should be. The entries are last: hooks never start before their scripts exist. */
export function planInstall(project: Project, dist: string, choices: Choices): FileEdit[] {
  const [ignore, instructions] = [look(project, STATE_IGNORE), look(project, LAYOUT.instructions)];
  return [
    { ...instructions, next: withSection(instructions.text, choices) },
    { ...ignore, next: ignore.text ?? '*\n' },
    ...scriptChanges(project, dist),
    ...choices.hosts.flatMap((host) => roleChanges(project, host.roles, choices.roles)),
    ...choices.hosts.flatMap((host) => host.entryChanges(project, choices.consents)),
  ].filter(differs);
}

/** Notes what `uninstall` must leave alone. */
function installReceipt(project: Project): FileEdit {
  const { repo, root, installed, store } = project;
  const receipt = readReceipt(repo);
  const folders = [...FOLDERS, ...HOSTS.flatMap((host) => host.folders)];
  const paths = [...folders, STATE_IGNORE, LAYOUT.settings, ...HOSTS.flatMap((host) => roleFiles(host.roles))];
  const isHistory = (name: string) => name.startsWith(LAYOUT.state) && store.latestId() !== undefined;
  const dir = repoPath(repo, root);
  const noted = receipt.installations[dir];
  // An `init` that was killed may have made these before any script.
  const isOurs = (name: string) => noted?.includes(name) === false && [...folders, STATE_IGNORE].includes(name);
  const isTheirs = (name: string) => existsSync(join(root, name)) && !isHistory(name) && !isOurs(name);
  const present = hostsIn(project);
  // The user may have made the folders of a host that is installed only now, or later.
  const others = HOSTS.flatMap((host) => (present.includes(host) ? [] : host.folders));
  const since = present.length > 0 ? others.filter((name) => existsSync(join(root, name))) : [];
  const before = installed ? [...new Set([...(noted ?? []), ...since])] : paths.filter(isTheirs);
  return receiptChange(repo, { ...receipt, installations: { ...receipt.installations, [dir]: before } });
}

/** Makes the changes, and keeps the own records of `hosts` in step. If any step fails, all is as it was. */
export async function commitInstall(installation: Installation, hosts: HostSetup[]): Promise<void> {
  const { project, changes } = installation;
  removeLeftovers(project);
  const commit = hosts.reduce(
    (write, host) => () => host.commitInstall?.(installation, write) ?? write(),
    async () => applyChanges([installReceipt(project), ...changes].filter(differs)),
  );
  await (changes.length > 0 ? recordingInstall(project.repo, project.root, commit) : commit());
  securePrivateFolder(project.repo);
}
