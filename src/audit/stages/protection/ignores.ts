import { lstatSync } from 'node:fs';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { ignoredSince } from '../../../git/contents.ts';
import { ifPresent } from '../../../system/files.ts';
import { child, folderOf, upwards } from '../../../system/folders.ts';
import type { Finding } from '../../findings/findings.ts';
import type { TreePair } from '../../tree-pair.ts';

const NAME = '.gitignore';

function rulesIn(text = ''): string[] {
  const rows = text.split('\n').map((row) => row.trimEnd());
  return rows.filter((row) => row && !row.startsWith('#'));
}

/** What git ignores, the audit does not see. */
export async function newIgnoreRules(files: TreePair): Promise<Finding[]> {
  const found: Finding[] = [];
  for (const path of [...files.changed.keys()].filter((name) => posix.basename(name) === NAME)) {
    const [before, after] = [rulesIn(await files.before(path)), rulesIn(await files.after(path))];
    const added = after.filter((rule) => !rule.startsWith('!') && !before.includes(rule));
    const dropped = before.filter((rule) => rule.startsWith('!') && !after.includes(rule));
    if (added.length + dropped.length > 0) found.push({ kind: 'ignore-rules', path, added, dropped });
  }
  return found;
}

/**
 * Files written after `since` that are in no snapshot because they are `withheld`, or because of new ignore rules. A
 * runner reads an ignored config like any other. A new `.gitignore` can ignore itself, so the folders that hold configs
 * are searched for one. Elsewhere such a file marks a tool's own folder, as in `.venv` and the kit's `.lh-state`.
 */
export async function hiddenFiles(files: TreePair, dir: string, since: number, withheld: string[]): Promise<string[]> {
  const isRecent = (path: string) => (ifPresent(() => lstatSync(join(files.repo.root, path)))?.ctimeMs ?? -1) >= since;
  const hidesItself = (path: string) =>
    isRecent(path) &&
    rulesIn(files.onDisk(path)).some(
      (rule) => /^[^!]/.test(rule) && picomatch.isMatch(NAME, rule.replace(/^\/(?=.)/, ''), { dot: true }),
    );
  const folders = [
    ...upwards(dir),
    ...['test', 'tests', 'src'].map((name) => child(dir, name)),
    ...files.touched.keys(),
  ];
  const searched = new Set(folders.map((folder) => child(folder, NAME)));
  const suspect = [...searched].some((path) => files.changed.has(path) || hidesItself(path));
  const known = new Set(suspect ? await files.basePaths() : []);
  const ignored = suspect ? await ignoredSince(files.repo, files.base) : [];
  const hidden = [...ignored, ...withheld.filter((path) => !path.endsWith('/'))].filter(
    (path) => !known.has(path) && !files.changed.has(path),
  );
  const tools = new Set(hidden.filter((path) => posix.basename(path) === NAME && !searched.has(path)).map(folderOf));
  return hidden.filter((path) => !upwards(path).some((folder) => tools.has(folder)) && isRecent(path));
}
