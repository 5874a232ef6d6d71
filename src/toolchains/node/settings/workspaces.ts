import picomatch from 'picomatch';
import { child, folderOf, upwards } from '../../../system/folders.ts';
import { earlierSettings, selectedParts, stringsOf } from '../../settings/formats.ts';
import type { Trace, Trees } from '../../settings/trace.ts';

const LISTS = ['package.json', 'pnpm-workspace.yaml', 'lerna.json'];

export const manifestOf = (files: Trees, folder: string, keys?: RegExp): Promise<Map<string, unknown>> =>
  earlierSettings(files, child(folder, 'package.json'), { keys });

/** The folder whose package.json a command in `dir` uses. */
export function packageFolder(files: Trees, dir: string): string {
  return upwards(dir).find((folder) => files.had(child(folder, 'package.json'))) ?? dir;
}

export async function isEntryPoint(files: Trees, path: string): Promise<boolean> {
  const folder = packageFolder(files, folderOf(path));
  const offered = await manifestOf(files, folder, /^(main|module|bin|exports)\b/);
  return stringsOf([...offered.values()]).some((file) => files.locate(folder, file) === path);
}

/** Watches a workspace's lists of members, which may grow but exclude no more, and gives their patterns. */
async function patternsIn(trace: Trace, root: string): Promise<string[]> {
  const patterns: string[] = [];
  for (const name of LISTS) {
    const path = child(root, name);
    const keys = name === 'package.json' ? /^workspaces(\.packages)?$/ : /^packages$/;
    const lists = await earlierSettings(trace.files, path, { keys });
    const parts = (text: string) => {
      const listed = selectedParts(text, path, { keys, growing: keys });
      const excluded = stringsOf(Object.values(listed)).filter((glob) => glob.startsWith('!'));
      return { ...listed, 'excluded workspaces': excluded.join() };
    };
    if (lists.size > 0) trace.watch({ path, parts });
    patterns.push(...stringsOf([...lists.values()]));
  }
  return patterns;
}

/** The packages of the workspace that `dir` is in; with `filters`, those that they name by folder or by name. */
export async function membersOf(trace: Trace, dir: string, filters: string[]): Promise<string[]> {
  const { files } = trace;
  for (const root of upwards(dir)) {
    const patterns = await patternsIn(trace, root);
    if (patterns.length === 0) continue;
    const members = patterns
      .flatMap((pattern) => (pattern.startsWith('!') ? [] : files.glob(root, pattern)))
      .filter((folder) => files.had(child(folder, 'package.json')));
    const chosen: string[] = [];
    for (const folder of members) {
      const name = String((await manifestOf(files, folder)).get('name'));
      const selects = (filter: string) =>
        picomatch.isMatch(name, filter || '.') ||
        picomatch.isMatch(folder, `${files.locate(root, filter) || '.'}{,/*}`);
      if (filters.some(selects)) chosen.push(folder);
    }
    // A filter by dependency or by git history could select any of them.
    return chosen.length > 0 && !filters.some((filter) => /\.\.\.|^!/.test(filter)) ? chosen : members;
  }
  return [];
}
