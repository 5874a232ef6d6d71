import { type FileChange, wholeView } from '../../templates/ledger.ts';
import type { SeenFiles } from './files.ts';
import { without } from './ranges.ts';

/** How a path is written for the model. */
export type Namer = (path: string) => string;

/** The changes that the model has not been told of, the latest read first. They count as told from here on. */
export function takeNews(files: SeenFiles, nameOf: Namer): FileChange[] {
  const changes: FileChange[] = [];
  for (const [path, known] of files.known) {
    if (!known.news) continue;
    const { changed, thenRead = false } = known.news;
    const holds = without(known.fresh, changed);
    changes.unshift({ name: nameOf(path), how: 'changed', changed, holds });
    Object.assign(known, { news: undefined, justRead: thenRead });
  }
  for (const [path, how] of files.lost) changes.push({ name: nameOf(path), how, changed: [], holds: [] });
  files.lost.clear();
  return changes;
}

/** Files with stale lines come first, so that they are never the ones left off. */
export function viewOf(files: SeenFiles, nameOf: Namer): string {
  const states = [...files.known].reverse().map(([path, { fresh, stale }]) => ({ name: nameOf(path), fresh, stale }));
  states.sort((one, other) => Math.sign(other.stale.length) - Math.sign(one.stale.length));
  return wholeView([...files.changes.keys()].reverse().map(nameOf), states);
}
