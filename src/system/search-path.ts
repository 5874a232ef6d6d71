// The PATH, which may name folders that a sandboxed agent can write, such as an activated `.venv/bin`.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { attempt } from './errors.ts';
import { resolvesWithin } from './paths.ts';

/** Holds the PATH as the user has it, once this process or its starter has guarded the PATH itself. */
export const USERS_PATH = 'LH_PATH';

const inherited = Boolean(process.env[USERS_PATH]);

/** Whether this process was itself started from a guarded PATH. */
export const beganGuarded = (): boolean => inherited;

export const realFolder = (folder: string): string | undefined => attempt(() => realpathSync.native(resolve(folder)));

export const isTemporary = (folder: string): boolean =>
  ['/tmp', tmpdir()].some((temporary) => resolvesWithin(realFolder(temporary) ?? temporary, folder));

/** Whether an agent that works in `root` decides what is in this folder, whether or not it is there yet. */
export const isAgents = (root: string, folder: string): boolean =>
  resolvesWithin(root, realFolder(folder) ?? resolve(folder)) || !isAbsolute(folder);

/**
 * A PATH for what runs outside the sandbox: the repository's folders are gone, and temporary ones come last. Links are
 * followed now, so that none can be bent afterwards. The hook entries do the same in sh, before there is a Node.
 */
export function guarded(root: string, path: string): string {
  const folders = path.split(delimiter).flatMap((folder) => (isAgents(root, folder) ? [] : (realFolder(folder) ?? [])));
  return [...folders.filter((folder) => !isTemporary(folder)), ...folders.filter(isTemporary)].join(delimiter);
}

/** Found without git, which is one of the programs in question. */
function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}

/** From here on, this process and its children start no program that an agent has put on the PATH. */
export function guardPath(cwd = '.'): void {
  const root = repositoryAround(realpathSync.native(cwd));
  if (!root) return;
  process.env[USERS_PATH] ||= process.env.PATH;
  process.env.PATH = guarded(root, process.env.PATH ?? '');
}

/** The folders in which the user's shell, and so a sandboxed command, looks for programs. */
export const usersFolders = (): string[] => (process.env[USERS_PATH] || process.env.PATH || '').split(delimiter);

/** The same less what npx and npm scripts add for one command, and so the PATH of a host that this shell starts. */
export const shellFolders = (): string[] =>
  usersFolders().filter((folder) => process.env.npm_command === undefined || basename(folder) !== '.bin');

/** Where a search of `folders` finds a program. */
export function programIn(folders: string[], name: string, platform = process.platform): string | undefined {
  const isProgram = (path: string) => {
    const stats = attempt(() => statSync(path));
    return stats?.isFile() && (platform === 'win32' || (stats.mode & 0o111) !== 0);
  };
  return folders.map((folder) => resolve(folder, platform === 'win32' ? `${name}.exe` : name)).find(isProgram);
}

/** The one that this process would start. */
export const findProgram = (name: string): string | undefined =>
  programIn((process.env.PATH ?? '').split(delimiter), name);

export const onPath = (program: string): boolean => usersFolders().some((folder) => existsSync(join(folder, program)));
