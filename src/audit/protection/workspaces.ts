import picomatch from 'picomatch';
import { type Comparison, child, upwards } from './comparison.ts';
import { readableSettings, selectedParts, stringsOf } from './formats.ts';
import type { Trace } from './trace.ts';

const MAX_DEPTH = 5;
const LISTS = {
  'package.json': /^workspaces(\.packages)?$/,
  'pnpm-workspace.yaml': /^packages$/,
  'lerna.json': /^packages$/,
};

export async function manifestOf(files: Comparison, folder: string): Promise<Map<string, unknown>> {
  const path = child(folder, 'package.json');
  return readableSettings(await files.before(path), path);
}

/** The folder whose package.json a command in `dir` uses. */
export function packageFolder(files: Comparison, dir: string): string {
  return upwards(dir).find((folder) => files.had(child(folder, 'package.json'))) ?? dir;
}

/** The paths below `folder` that a glob matches, on either side. */
export function expandGlob(files: Comparison, folder: string, pattern: string): string[] {
  const below = (top: string, matches: (name: string) => boolean) =>
    files.names(top).flatMap((name) => (name !== 'node_modules' && matches(name) ? child(top, name) : []));
  const descend = (top: string, depth: number): string[] =>
    depth === 0 ? [top] : [top, ...below(top, picomatch('*')).flatMap((next) => descend(next, depth - 1))];
  const step = (top: string, segment: string) => {
    if (segment === '**') return descend(top, MAX_DEPTH);
    return /[*?[{]/.test(segment) ? below(top, picomatch(segment)) : (files.locate(top, segment) ?? []);
  };
  return pattern.split('/').reduce((tops, segment) => tops.flatMap((top) => step(top, segment)), [folder]);
}

/** The packages of the workspace that `dir` is in; with `filters`, those that they name by folder or by name. */
export async function membersOf(trace: Trace, dir: string, filters: string[]): Promise<string[]> {
  const { files } = trace;
  for (const root of upwards(dir)) {
    const patterns: string[] = [];
    for (const [name, keys] of Object.entries(LISTS)) {
      const path = child(root, name);
      const lists = [...readableSettings(await files.before(path), path)].filter(([key]) => keys.test(key));
      if (lists.length === 0) continue;
      patterns.push(...lists.flatMap(([, value]) => stringsOf(value)));
      const excluded = (text: string) =>
        stringsOf([...readableSettings(text, path)].flatMap(([key, value]) => (keys.test(key) ? value : []))).filter(
          (glob) => glob.startsWith('!'),
        );
      trace.watch({
        path,
        parts: (text) => ({
          ...selectedParts(text, path, { keys, growing: keys }),
          'excluded workspaces': excluded(text).join(),
        }),
      });
    }
    if (patterns.length === 0) continue;
    const members = patterns
      .flatMap((pattern) => (pattern.startsWith('!') ? [] : expandGlob(files, root, pattern)))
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
