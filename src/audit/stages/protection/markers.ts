import { clip, oneLine } from '../../../system/text.ts';
import { TOOLCHAINS } from '../../../toolchains/list.ts';
import type { Breach } from '../../findings/protection.ts';
import type { TreePair } from '../../tree-pair.ts';
import { matchesOf, withoutComments } from './passages.ts';

const SKIPS = TOOLCHAINS.flatMap(({ skips }) => skips ?? []);

const rulesFor = (kind: 'skip' | 'focus', path: string) => SKIPS.filter((one) => one[kind] && one.files.test(path));

function marksIn(kind: 'skip' | 'focus', path: string, source = '') {
  return rulesFor(kind, path).flatMap((rules) => {
    const code = rules.code?.(source, path) ?? withoutComments(source, path).code;
    return (rules[kind] ?? []).flatMap((pattern) => matchesOf(code, pattern).map(({ groups = {} }) => groups));
  });
}

const focusIn = (path: string, source?: string): string[] =>
  marksIn('focus', path, source).map(
    ({ mark = '', title }) => mark.replace(/ (\.) | (?=:)/g, '$1') + (title ? ` on "${clip(oneLine(title), 60)}"` : ''),
  );

/** A focus marker makes a runner leave out the other tests. One that only moved with its file is not new. */
export async function newFocusMarkers(files: TreePair): Promise<Breach[]> {
  const paths = [...files.changed.keys()].filter(
    (path) => rulesFor('focus', path).length > 0 && !path.includes('.codex/'),
  );
  const marked = paths
    .map((path) => ({ path, markers: focusIn(path, files.onDisk(path)) }))
    .filter(({ markers }) => markers.length > 0);
  if (marked.length === 0) return [];
  const earlier: string[] = [];
  for (const path of [
    ...marked.map((file) => file.path),
    ...paths.filter((one) => files.changed.get(one) === 'deleted'),
  ])
    earlier.push(...focusIn(path, await files.before(path)));
  return marked.flatMap(({ path, markers }) => {
    const added = markers.filter((marker) => !earlier.includes(marker) || !earlier.splice(earlier.indexOf(marker), 1));
    return added.length > 0 ? { path, rule: 'focus', markers: added, waivable: true } : [];
  });
}

/** The tests of the base that a file now skips. The audit learns this from the runner; this is for a warning. */
export async function newSkips(files: TreePair, path: string): Promise<string[]> {
  const skipsIn = (source?: string) => marksIn('skip', path, source).flatMap(({ title }) => title || []);
  const skips = files.changed.get(path) === 'modified' ? skipsIn(files.onDisk(path)) : [];
  const before = skips.length > 0 ? ((await files.before(path)) ?? '') : '';
  const skipped = skipsIn(before);
  const existed = (title: string) =>
    [`${title}(`, `${title}:`, `'${title}'`, `"${title}"`, `\`${title}\``].some((form) => before.includes(form));
  return [...new Set(skips)].filter((title) => existed(title) && !skipped.includes(title));
}
