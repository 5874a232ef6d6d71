// Changes to a project's files: worked out first, then made all together or not at all.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { LAYOUT } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { InputError, messageOf } from '../system/errors.ts';
import { ifPresent, renameOver, requireUtf8 } from '../system/files.ts';
import type { Finding } from './finding.ts';

/** A file as it is now. `text` is undefined if it is missing. */
export interface Found {
  /** From the project's folder. */
  name: string;
  /** Where its bytes are, past any link. */
  path: string;
  text: string | undefined;
}

export interface FileEdit extends Found {
  /** Undefined removes the file. */
  next: string | undefined;
  /** The kit's own bookkeeping, which the user is not shown. */
  isPrivate?: boolean;
  /** What the user has to know of this change. */
  warning?: Finding;
}

/** Takes changes back. */
export type Undo = () => void;

export const MAX_FILE_BYTES = 4 * 1024 * 1024;

/** Follows a link only within the worktree: a repository, or an agent, can point one at any file of the user's. */
function locate({ root, repo }: Project, name: string): string {
  const linkProblem = (at: string, what: string) =>
    new InputError(`${relative(root, at)} is a link ${what}. Make it an ordinary file or folder, then try again.`);
  const isInKitFolder = [LAYOUT.scripts, LAYOUT.state].some((folder) => name.startsWith(`${folder}/`));
  return name.split('/').reduce((folder, part) => {
    if (ifPresent(() => fs.statSync(folder))?.isDirectory() === false) {
      const file = relative(root, folder);
      throw new InputError(
        `${file} is a file, and the kit needs a folder there. Move or delete ${file}, then try again.`,
      );
    }
    const path = join(folder, part);
    if (!ifPresent(() => fs.lstatSync(path))?.isSymbolicLink()) return path;
    if (isInKitFolder && part !== '.codex') throw linkProblem(path, "in the place of the kit's own files");
    if (!fs.existsSync(path)) throw linkProblem(path, 'to nothing');
    const target = fs.realpathSync.native(path);
    const way = relative(repo.root, target);
    if (isAbsolute(way) || way.split(sep).some((part) => part === '..' || part.toLowerCase() === '.git')) {
      throw linkProblem(path, `to ${target}, which is not one of the repository's files`);
    }
    return target;
  }, root);
}

/** Reads a file so that writing its text back gives the same bytes. */
export const look = (project: Project, name: string): Found => lookAt(locate(project, name), name);

/** The same for a file in the git directory, where no agent can have put a link. */
export function lookAt(path: string, name: string): Found {
  const stats = ifPresent(() => fs.statSync(path));
  if (!stats) return { name, path, text: undefined };
  if (!stats.isFile()) throw new InputError(`${name} is not a regular file. Move it away, then try again.`);
  if (stats.size > MAX_FILE_BYTES) throw new InputError(`${name} is over the limit of 4 MB. Shorten it.`);
  const bytes = fs.readFileSync(path);
  requireUtf8(bytes, name);
  return { name, path, text: bytes.toString() };
}

export const differs = ({ text, next }: FileEdit): boolean => text !== next;

export function verbOf({ text, next }: FileEdit): 'create' | 'remove' | 'update' {
  return text === undefined ? 'create' : next === undefined ? 'remove' : 'update';
}

export function diffOf({ name, text, next }: FileEdit): string {
  const side = (prefix: string, content?: string) => (content === undefined ? '/dev/null' : `${prefix}/${name}`);
  return createTwoFilesPatch(side('a', text), side('b', next), text ?? '', next ?? '')
    .replace(/^=+\n/, '')
    .trimEnd();
}

/** Replaces a file in one step, with its mode: a config may hold secrets. */
function put(path: string, text: string | undefined, mode: number | undefined): void {
  if (text === undefined) {
    fs.rmSync(path, { force: true });
    return;
  }
  const temporary = join(dirname(path), `.${basename(path)}.${randomBytes(6).toString('hex')}.tmp`);
  try {
    fs.writeFileSync(temporary, text, { flag: 'wx', mode });
    if (mode !== undefined) fs.chmodSync(temporary, mode);
    renameOver(temporary, path);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

function makeFolder(path: string, undos: Undo[]): void {
  if (fs.existsSync(path)) return;
  makeFolder(dirname(path), undos);
  fs.mkdirSync(path);
  undos.push(() => fs.rmdirSync(path));
}

/** Makes the changes in order, and returns the way to take them back. If one fails, the earlier ones are taken back. */
export function applyChanges(changes: FileEdit[]): Undo {
  const undos: Undo[] = [];
  const undo = () => {
    for (const takeBack of undos.splice(0).reverse()) takeBack();
  };
  for (const { name, path, text, next } of changes) {
    try {
      if (ifPresent(() => fs.readFileSync(path, 'utf8')) !== text) throw new Error('it was changed meanwhile');
      const mode = text === undefined ? undefined : fs.statSync(path).mode & 0o7777;
      makeFolder(dirname(path), undos);
      put(path, next, mode);
      undos.push(() => put(path, text, mode));
    } catch (error) {
      undo();
      throw new InputError(`${name} could not be written: ${messageOf(error)}. Nothing was changed.`);
    }
  }
  return undo;
}
