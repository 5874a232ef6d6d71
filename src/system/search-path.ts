import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import { resolvesWithin } from './paths.ts';

/** The folders of a PATH that are below `root`, lead there through a link, or depend on the working folder. */
export function foldersWithin(root: string, path = ''): string[] {
  const isExposed = (dir: string) =>
    !isAbsolute(dir) ||
    resolvesWithin(root, dir) ||
    (existsSync(dir) && resolvesWithin(root, realpathSync.native(dir)));
  return [...new Set(path.split(delimiter))].filter((dir) => dir !== '' && isExposed(dir));
}

/** The same for the shell that started this command: npx and npm scripts add their `.bin` for the command alone. */
export function shellFoldersWithin(root: string, { PATH, npm_command }: NodeJS.ProcessEnv): string[] {
  return foldersWithin(root, PATH).filter((dir) => npm_command === undefined || basename(dir) !== '.bin');
}

export const onPath = (program: string): boolean =>
  (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
