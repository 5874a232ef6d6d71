// Where in a repository the kit goes.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { listFiles } from '../git/user-index.ts';
import { claudeHome } from '../hosts/claude/settings.ts';
import { codexHome, foldersDown } from '../hosts/codex/instructions.ts';
import { samePath } from '../hosts/codex/trust.ts';
import { CLAUDE_LAYOUT, type HostName, LAYOUT } from '../hosts/layout.ts';
import { agentTitle } from '../hosts/worker.ts';
import { findProject, type Project, repoPath } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { ifPresent, readText } from '../system/files.ts';
import { hasEntries, parseConfig } from './codex/config-file.ts';
import { HOSTS, hasTraces, hostsIn } from './hosts.ts';
import { readReceipt } from './receipt.ts';
import type { Table } from './toml.ts';

const MANIFESTS = ['package.json', 'pyproject.toml', 'setup.py', 'go.mod', 'Cargo.toml'];

/** The main checkout. For a linked worktree, Codex takes the hooks and the project's trust from there. */
export function mainCheckout({ repo }: Project): string {
  const main = realpathSync.native(dirname(repo.commonDir));
  const isLinked = dirname(dirname(dirname(repo.privateDir))) === realpathSync.native(repo.commonDir);
  return isLinked && existsSync(join(main, '.git')) ? main : repo.root;
}

/** The folder whose `.codex` supplies this project's hooks. */
export const hooksHome = (project: Project): string =>
  join(mainCheckout(project), repoPath(project.repo, project.root));

export const hooksFile = (project: Project): string => join(hooksHome(project), LAYOUT.config);

export const configIn = (dir: string): Table =>
  parseConfig(readText(join(dir, LAYOUT.config), 4 * 1024 * 1024, LAYOUT.config));

/** The folders on which Codex looks for the user's decision to trust, in its order. */
export const trustFolders = (project: Project): string[] => [project.root, project.repo.root, mainCheckout(project)];

/** The kit's other installations in this worktree, each from the repository's root. */
export async function otherInstallations({ repo, root }: Project): Promise<string[]> {
  const listed = await listFiles(repo, '--cached', '--others', '--exclude-standard', `*/${LAYOUT.scripts}/loop.*`);
  const dirs = [
    ...listed.map((file) => dirname(dirname(dirname(file)))),
    ...Object.keys(readReceipt(repo).installations),
  ];
  return [...new Set(dirs)].filter(
    (dir) => join(repo.root, dir) !== root && existsSync(join(repo.root, dir, LAYOUT.scripts)),
  );
}

/** The installation that covers `start`, even one that has lost its scripts. */
export async function findInstallation(start: string): Promise<Project> {
  const project = await findProject(start);
  if (project.installed) return project;
  const root = foldersDown(project.repo.root, project.cwd).find((dir) => HOSTS.some((host) => hasTraces(dir, host)));
  return root ? { ...project, root, installed: true } : project;
}

/** The same for `uninstall`, which also takes up a removal that was cut short. */
export async function findRemains(start: string): Promise<Project> {
  const project = await findInstallation(start);
  const { repo, cwd } = project;
  const { leaving } = readReceipt(repo);
  const root = foldersDown(repo.root, cwd).find((dir) => repoPath(repo, dir) === leaving);
  return root && !project.installed ? { ...project, root, installed: true } : project;
}

/**
 * The project for `init`: the installation that already covers this folder; or else `dir`; or else the nearest folder
 * with a manifest, which in a monorepo is a package; or else the repository's root.
 */
export async function placeFor(cwd: string, dir: string | undefined): Promise<Project> {
  const start = resolve(cwd, dir ?? '.');
  if (!ifPresent(() => statSync(start))?.isDirectory()) throw new InputError(`--dir ${dir} is not a folder.`);
  const project = await findInstallation(start);
  if (project.installed && dir !== undefined && project.root !== project.cwd) {
    throw new InputError(
      `The kit in ${project.root} already covers ${dir}, and the outermost installation wins. Upgrade that one, or uninstall it first.`,
    );
  }
  if (project.installed) return project;
  const isPackage = (folder: string) => MANIFESTS.some((name) => existsSync(join(folder, name)));
  const nearest = foldersDown(project.repo.root, project.cwd).findLast(isPackage) ?? project.repo.root;
  return { ...project, root: dir === undefined ? nearest : project.cwd };
}

/** What a command is about when the user names no host. A linked worktree may have none of the main checkout's files. */
export function usualHosts(project: Project): HostName[] {
  const found = [project.root, hooksHome(project)].map((root) => hostsIn({ ...project, root }));
  return found.find((hosts) => hosts.length > 0) ?? ['codex'];
}

/** Refuses a place where the hooks would never run, or would run twice. */
export async function requireWorkablePlace(project: Project, hosts: HostName[]): Promise<void> {
  const home = hooksHome(project);
  if (hosts.includes('codex') && home !== project.root && !hasEntries(configIn(home))) {
    throw new InputError(
      `This is a linked worktree, and Codex takes its hooks from the main checkout. Run \`init\` in ${home} first, then here. ` +
        'If that is a bare repository, use an ordinary clone.',
    );
  }
  for (const host of hosts) {
    const [name, own] = host === 'codex' ? ['.codex', codexHome()] : [CLAUDE_LAYOUT.folder, claudeHome()];
    if (!samePath(join(project.root, name), ifPresent(() => realpathSync.native(own)) ?? own)) continue;
    throw new InputError(
      `${join(project.root, name)} is ${agentTitle(host)}'s own home, so the hooks would run in every project. Run \`init\` in a project's folder.`,
    );
  }
  if (project.installed) return;
  const below = (await otherInstallations(project))
    .map((dir) => relative(project.root, join(project.repo.root, dir)))
    .find((path) => !path.startsWith('..'));
  if (below) {
    const clash = hosts.includes('codex') ? 'Codex would then run every hook twice' : 'this one would take its place';
    throw new InputError(`The kit is already installed in ${below}, where ${clash}. Run \`uninstall\` there first.`);
  }
}
