import { type Dirent, existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt, InputError, messageOf } from '../system/errors.ts';
import { readBytes } from '../system/files.ts';
import type { Platform } from '../system/platform.ts';
import { quote } from '../system/shell-text/quote.ts';
import { oneLine } from '../system/text.ts';

export interface FoundCheck {
  name: string;
  run: string;
  /** What it was read from, for the user. */
  source: string;
  /** It reads the code and runs no test. */
  lints?: true;
}

/** The project's folder, and the repository's root, up to which a workspace may keep its lock file. */
export interface Place {
  dir: string;
  top: string;
}

const OR_NAME = 'or name the checks with --check';
const MAX_MANIFEST_BYTES = 4 * 1024 * 1024;

/** The signs that are looked for are plain letters, which an older encoding leaves as they are and UTF-16 does not. */
export function read(dir: string, name: string): string | undefined {
  const bytes = readBytes(join(dir, name), MAX_MANIFEST_BYTES, name);
  if (bytes?.includes(0)) throw new InputError(`${join(dir, name)} is not UTF-8 text. Save it as UTF-8, ${OR_NAME}.`);
  return bytes && new TextDecoder().decode(bytes);
}

/** Empty if the file is not there. One that does not parse must not pass for a project with no tests. */
export function readManifest(dir: string, name: string): object {
  const text = read(dir, name);
  try {
    return JSON.parse(text ?? '{}') ?? {};
  } catch (error) {
    throw new InputError(`${join(dir, name)} does not parse (${oneLine(messageOf(error))}). Fix it, ${OR_NAME}.`);
  }
}

export function upwards({ dir, top }: Place): string[] {
  return dir === top || dirname(dir) === dir ? [dir] : [dir, ...upwards({ dir: dirname(dir), top })];
}

/** The first of these files that is there. */
export const firstIn = (dir: string, ...names: string[]): string | undefined =>
  names.find((name) => existsSync(join(dir, name)));

/** Other people's code, and what a build has made. */
const NOT_THE_PROJECT = /^(\..*|node_modules|vendor|third[_-]?party|extern(al)?|deps|_?build|dist|out|target|bin|obj)$/;

const entriesOf = (dir: string): Dirent[] =>
  (attempt(() => readdirSync(dir, { withFileTypes: true })) ?? []).sort((one, other) =>
    one.name < other.name ? -1 : 1,
  );

export const filesIn = (dir: string): string[] =>
  entriesOf(dir).flatMap((entry) => (entry.isDirectory() ? [] : entry.name));

export const foldersIn = (dir: string): string[] =>
  entriesOf(dir).flatMap((entry) => (entry.isDirectory() && !NOT_THE_PROJECT.test(entry.name) ? entry.name : []));

/** The paths of the project's files that have such a name, at most `depth` folders down. */
export function filesBelow(dir: string, name: RegExp, depth: number): string[] {
  const below = (folder: string) => filesBelow(join(dir, folder), name, depth - 1).map((path) => `${folder}/${path}`);
  return [...filesIn(dir).filter((file) => name.test(file)), ...(depth > 0 ? foldersIn(dir).flatMap(below) : [])];
}

/** A path as a person would type it in a command. */
export const typed = (path: string): string => (/^\w[\w./+-]*$/.test(path) ? path : quote(`./${path}`));

/** How to start the wrapper that pins a build tool's version, if the project has one. */
export function wrapperIn(dir: string, name: string, platform: Platform): string | undefined {
  const mode = statSync(join(dir, name), { throwIfNoEntry: false })?.mode;
  if (mode === undefined) return undefined;
  // A repository that was made on Windows often lacks the executable bit.
  return mode & 0o100 || platform === 'win32' ? `./${name}` : `bash ${name}`;
}
