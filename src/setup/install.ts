// What `init` writes.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { instructionsIn } from '../hosts/codex/instructions.ts';
import { loopbackObstacle } from '../hosts/codex/session-loopback.ts';
import type { Settings } from '../hosts/codex/trust.ts';
import { type HostName, LAYOUT } from '../hosts/layout.ts';
import { isOlder } from '../hosts/version.ts';
import { type Project, repoPath } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { type Change, differs, look } from './changes.ts';
import { claudeEntryChanges } from './claude/json-files.ts';
import { hasWorkingEntries, parseConfig, withEntries } from './codex/config-file.ts';
import { withLoopback, withoutLoopback } from './codex/loopback.ts';
import type { RoleName, RoleSettings } from './codex/role-file.ts';
import { HOST_FOLDERS, HOSTS, hostsIn } from './hosts.ts';
import { type SectionChoices, withSection } from './instructions-file.ts';
import { configIn, hooksHome } from './place.ts';
import { readReceipt, receiptChange } from './receipt.ts';
import { roleChanges, roleFiles } from './roles.ts';
import { installedScripts, installedVersion, sameText, scriptFiles } from './scripts.ts';
import { projectStyle } from './style.ts';

export interface Choices extends SectionChoices {
  hosts: HostName[];
  roles: Record<RoleName, RoleSettings>;
  /** Gives sessions the private loopback, or takes it away. Undefined leaves it as it is. */
  loopback?: boolean;
  /** Confines Claude Code's sessions, or takes that back. Undefined leaves it as it is. */
  sandbox?: boolean;
  /** Leaves Codex's hook entries that work as they are, even if this version has newer ones. */
  keepsEntries?: boolean;
}

const STATE_IGNORE = `${LAYOUT.state}/.gitignore`;

/** Those that all hosts share, deepest first. */
export const FOLDERS = [LAYOUT.scripts, '.codex', LAYOUT.state];

function scriptChanges(project: Project, dist: string): Change[] {
  const version = installedVersion(project.root);
  if (version && isOlder(manifest.version, version)) {
    throw new InputError(
      `The kit here is version ${version}, and this command is ${manifest.version}. ` +
        `Use \`node ${LAYOUT.scripts}/cli\` in its place, or delete ${LAYOUT.scripts} to go back.`,
    );
  }
  const files = scriptFiles(dist);
  return [...new Set([...Object.keys(files), ...installedScripts(project.root)])].map((name) => {
    const [found, wanted] = [look(project, name), files[name]];
    return { ...found, next: wanted && sameText(found.text, wanted) ? found.text : wanted };
  });
}

function configText(project: Project, text: string | undefined, { loopback, keepsEntries }: Choices): string {
  const stays = text && keepsEntries && hasWorkingEntries(parseConfig(text));
  const hooked = stays ? text : withEntries(text, projectStyle(project).indent);
  if (!loopback) return loopback === false ? withoutLoopback(hooked) : hooked;
  const obstacle = loopbackObstacle(project.root);
  if (!obstacle) return withLoopback(hooked);
  throw new InputError(`--loopback is refused: ${obstacle}. Run \`init\` without it. Nothing was changed.`);
}

function entryChanges(project: Project, host: HostName, choices: Choices): Change[] {
  if (host === 'claude') return claudeEntryChanges(project, choices.sandbox);
  const config = look(project, LAYOUT.config);
  return [{ ...config, next: configText(project, config.text, choices) }];
}

/** The files that differ from what they should be. The entries are last: hooks never start before their scripts exist. */
export function planInstall(project: Project, dist: string, choices: Choices): Change[] {
  const [ignore, instructions] = [look(project, STATE_IGNORE), look(project, LAYOUT.instructions)];
  return [
    { ...instructions, next: withSection(instructions.text, choices) },
    { ...ignore, next: ignore.text ?? '*\n' },
    ...scriptChanges(project, dist),
    ...choices.hosts.flatMap((host) => roleChanges(project, host, choices.roles)),
    ...choices.hosts.flatMap((host) => entryChanges(project, host, choices)),
  ].filter(differs);
}

/** Codex reads one file of instructions in a folder, so a new AGENTS.md would silence the one that it reads now. */
export function requireNothingHidden({ root }: Project, settings: Settings): void {
  // An untrusted project's own setting is not in Codex's view yet.
  const name = instructionsIn(root, { ...settings, ...configIn(root) })?.name;
  if (!name || name.startsWith('AGENTS.')) return;
  throw new InputError(
    `Codex reads ${name} here (project_doc_fallback_filenames), and a new ${LAYOUT.instructions} would hide it. ` +
      `Make ${LAYOUT.instructions} a link to ${name} or a copy of it, then try again.`,
  );
}

/** Notes what `uninstall` must leave alone, and which project it must stop trusting. */
export function installReceipts(project: Project, trusted?: string): Change[] {
  const { repo, root, installed, store } = project;
  const receipt = readReceipt(repo);
  const folders = [...FOLDERS, ...Object.values(HOST_FOLDERS).flat()];
  const paths = [...folders, STATE_IGNORE, LAYOUT.settings, ...HOSTS.flatMap(roleFiles)];
  const isHistory = (name: string) => name.startsWith(LAYOUT.state) && store.latestId() !== undefined;
  const dir = repoPath(repo, root);
  const noted = receipt.installations[dir];
  // An `init` that was killed may have made these before any script.
  const isOurs = (name: string) => noted?.includes(name) === false && [...folders, STATE_IGNORE].includes(name);
  const isTheirs = (name: string) => existsSync(join(root, name)) && !isHistory(name) && !isOurs(name);
  const present = hostsIn(project);
  // The user may have made the folders of a host that is installed only now, or later.
  const others = HOSTS.flatMap((host) => (present.includes(host) ? [] : HOST_FOLDERS[host]));
  const since = present.length > 0 ? others.filter((name) => existsSync(join(root, name))) : [];
  const before = installed ? [...new Set([...(noted ?? []), ...since])] : paths.filter(isTheirs);
  const installations = { ...receipt.installations, [dir]: before };
  if (!trusted || hooksHome(project) === root) {
    return [receiptChange(repo, { installations, trusted: trusted ?? receipt.trusted })];
  }
  // Trust that is given from a linked worktree is the main checkout's to take back.
  const main = { privateDir: join(repo.commonDir, basename(repo.privateDir)) };
  return [receiptChange(repo, { installations }), receiptChange(main, { ...readReceipt(main), trusted })];
}
