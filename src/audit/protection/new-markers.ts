import { clip, listSome, oneLine } from '../../system/text.ts';
import type { Breach } from './breach.ts';
import type { Comparison } from './comparison.ts';
import { type Marker, markersIn } from './markers.ts';
import { JAVASCRIPT, JAVASCRIPT_TESTS } from './names.ts';

const MAY_FOCUS = /\bonly\b|\bf(it|describe|context|test|suite|specify)\b/;
const IMPORTS_RUNNER =
  /['"](node:test|vitest|mocha|ava|bun:test|@jest\/globals|@playwright\/test)['"]|import\.meta\.vitest/;

const describe = ({ mark, title }: Marker) => (title ? `${mark} on "${clip(oneLine(title), 60)}"` : mark);

function focusIn(path: string, text = ''): Marker[] {
  const holdsTests = JAVASCRIPT_TESTS.test(path) || /\.(cy|e2e)\./.test(path) || IMPORTS_RUNNER.test(text);
  return holdsTests && MAY_FOCUS.test(text) ? markersIn(path, text).filter(({ kind }) => kind === 'focus') : [];
}

/** A focus marker makes a runner leave out the other tests. One that only moved with its file is not new. */
export async function newFocusMarkers(files: Comparison): Promise<Breach[]> {
  const scripts = [...files.changed].filter(([path]) => JAVASCRIPT.test(path) && !path.includes('.codex/'));
  const marked = scripts
    .map(([path]) => ({ path, markers: focusIn(path, files.onDisk(path)) }))
    .filter(({ markers }) => markers.length > 0);
  if (marked.length === 0) return [];
  const gone = scripts
    .filter(([path, status]) => status === 'deleted' && JAVASCRIPT_TESTS.test(path))
    .map(([path]) => path);
  const earlier: string[] = [];
  for (const path of [...marked.map((file) => file.path), ...gone])
    earlier.push(...focusIn(path, await files.before(path)).map(describe));
  return marked.flatMap(({ path, markers }) => {
    const added = markers
      .map(describe)
      .filter((marker) => !earlier.includes(marker) || !earlier.splice(earlier.indexOf(marker), 1));
    return added.length > 0
      ? { path, text: `a new focus marker in ${path} leaves other tests out: ${listSome(added, 3)}`, waivable: true }
      : [];
  });
}

/** The tests of the base that a file now skips. The audit learns this from the runner; this is for a warning. */
export async function newSkips(files: Comparison, path: string): Promise<Marker[]> {
  const now = files.changed.get(path) === 'modified' ? (files.onDisk(path) ?? '') : '';
  const skipsIn = (text: string) =>
    /skip|todo|xfail|expectedFailure|#\[ignore|\bx(it|test|describe)/i.test(text)
      ? markersIn(path, text).filter(({ kind }) => kind === 'skip')
      : [];
  const skips = skipsIn(now);
  const before = skips.length > 0 ? ((await files.before(path)) ?? '') : '';
  const skipped = skipsIn(before).map(({ title }) => title);
  const existed = (title: string) =>
    [`${title}(`, `${title}:`, `'${title}'`, `"${title}"`, `\`${title}\``].some((form) => before.includes(form));
  return skips.filter(({ title }) => existed(title) && !skipped.includes(title));
}
