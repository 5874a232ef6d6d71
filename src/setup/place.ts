// Where in a repository the kit goes.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { repoPath } from '../git/repo-path.ts';
import { listFiles } from '../git/user-index.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { findProject, type Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { upwards } from '../system/folders.ts';
import type { HostSetup } from './host-setup.ts';
import { HOSTS, namesKit } from './hosts.ts';
import { readReceipt } from './receipt.ts';

const MANIFESTS = ['package.json', 'pyproject.toml', 'setup.py', 'go.mod', 'Cargo.toml'];

/** Every folder from the repository's root down to where the command was started. */
const foldersDown = ({ repo, cwd }: Project): string[] =>
  upwards(repoPath(repo, cwd))
    .map((dir) => join(repo.root, dir))
    .reverse();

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
  const root = foldersDown(project).find((dir) => HOSTS.some((host) => namesKit(dir, host)));
  return root ? { ...project, root, installed: true } : project;
}

/** The same for `uninstall`, which also takes up a removal that was cut short. */
export async function findRemains(start: string): Promise<Project> {
  const project = await findInstallation(start);
  const { repo } = project;
  const { leaving } = readReceipt(repo);
  const root = foldersDown(project).find((dir) => repoPath(repo, dir) === leaving);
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
  const nearest = foldersDown(project).findLast(isPackage) ?? project.repo.root;
  return { ...project, root: dir === undefined ? nearest : project.cwd };
}

/** Refuses a place where the hooks would never run, or would run twice. */
export async function requireWorkablePlace(project: Project, hosts: HostSetup[]): Promise<void> {
  for (const host of hosts) {
    host.requireWorkablePlace?.(project);
    const [folder, global] = [join(project.root, host.configFolder.name), host.configFolder.global()];
    if (relative(folder, ifPresent(() => realpathSync.native(global)) ?? global) !== '') continue;
    throw new InputError(
      `${folder} is ${host.title}'s own home, so the hooks would run in every project. Run \`init\` in a project's folder.`,
    );
  }
  if (project.installed) return;
  const below = (await otherInstallations(project))
    .map((dir) => relative(project.root, join(project.repo.root, dir)))
    .find((path) => !path.startsWith('..'));
  if (below) {
    const loadsBoth = hosts.find(({ startsInSubfolder }) => startsInSubfolder);
    const clash = loadsBoth ? `${loadsBoth.title} would then run every hook twice` : 'this one would take its place';
    throw new InputError(`The kit is already installed in ${below}, where ${clash}. Run \`uninstall\` there first.`);
  }
}
