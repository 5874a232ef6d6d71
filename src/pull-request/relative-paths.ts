// What is published names no folder of the user's machine.
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { pathToFileURL } from 'node:url';
import type { Repository } from '../git/repository.ts';
import { mainRoot, readMark } from '../git/run-worktrees.ts';
import { attempt } from '../system/errors.ts';
import { literally } from '../system/text.ts';

/** As it is, with forward slashes, escaped for a shell, and as a URL. */
const spellingsOf = (folder: string): string[] => [
  folder,
  folder.replaceAll('\\', '/'),
  folder.replaceAll(' ', '\\ '),
  pathToFileURL(folder).href,
];

/** `data` with each path in its texts from the repository's root, or else from `~`. */
export function withRelativePaths<T>(repo: Repository, data: T, home = homedir()): T {
  const names = (folders: (string | undefined)[], name: string) =>
    folders
      .flatMap((folder) => (folder && /[\\/]./.test(folder) ? spellingsOf(folder) : []))
      .map((each) => [each, name]);
  const places = new Map([
    ...names([home, attempt(() => realpathSync.native(home))], '~'),
    ...names([repo.root, mainRoot(repo), readMark(repo)?.source], '.'),
  ] as [string, string][]);
  const longestFirst = [...places.keys()].sort((one, other) => other.length - one.length).map(literally);
  // A name may follow a one-letter option, as in `-I/home/me`, and a full stop may follow a name.
  const pattern = new RegExp(
    `(?<=^|[^\\p{L}\\p{N}_.~/)}*-]|(?:^|\\s)-\\w)(${longestFirst.join('|')})(?![\\p{L}\\p{N}_-]|\\.\\w)`,
    'gu',
  );
  const relative = (text: string) => text.replace(pattern, (folder) => places.get(folder) ?? folder);
  return JSON.parse(JSON.stringify(data), (_, value) => (typeof value === 'string' ? relative(value) : value));
}
