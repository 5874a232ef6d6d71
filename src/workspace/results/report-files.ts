// Reads reports. Sandboxed code wrote them, and we are not confined.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { insideFolder, stampOf } from '../../system/files.ts';
import { readPlainFile } from '../../system/plain-file.ts';

/** The text of each file by its name; null for a link, a FIFO, a folder or a file that is too large. */
export type Files = Map<string, string | null>;

const MAX_BYTES = 32 * 1024 * 1024;

/** The wanted files, at most `depth` folders down. Undefined if `folder` is no folder, or a link to one. */
export function readFolder(folder: string, isWanted: (name: string) => boolean, depth = 0): Files | undefined {
  let room = MAX_BYTES;
  const read = (name: string) => {
    const content = readPlainFile(name, room);
    if (typeof content === 'string') return null;
    room -= content.length;
    return new TextDecoder().decode(content);
  };
  const visit = (below: string, left: number): [string, string | null][] =>
    insideFolder(join(folder, below), () =>
      fs
        .readdirSync('.')
        .sort()
        .flatMap((name): [string, string | null][] => {
          if (left > 0 && fs.lstatSync(name).isDirectory()) return visit(join(below, name), left - 1);
          return isWanted(name) ? [[join(below, name), read(name)]] : [];
        }),
    );
  return attempt(() => new Map(visit('', depth)));
}

/** Call it before a command, and what it returns afterwards: that gives the JUnit reports written in between. */
export function freshReports(folders: string[]): () => Files {
  const namesIn = (folder: string) =>
    (attempt(() => fs.readdirSync(folder)) ?? []).filter((name) => /^TEST-.*\.xml$/.test(name));
  const stamp = (path: string) => attempt(() => stampOf(path));
  const paths = folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
  const stale = new Map(paths.map((path) => [path, stamp(path)]));
  const freshIn = (folder: string): [string, string | null][] => {
    const names = namesIn(folder).filter((name) => stamp(join(folder, name)) !== stale.get(join(folder, name)));
    const files = names.length > 0 ? readFolder(folder, (name) => names.includes(name)) : undefined;
    return names.map((name) => [join(folder, name), files?.get(name) ?? null]);
  };
  return () => new Map(folders.flatMap(freshIn));
}
