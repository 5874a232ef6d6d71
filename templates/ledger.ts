// What the ledger says to a model. All of it stays in the history, so it is short.
import { clip, clipBytes, lines, listSome, oneLine } from '../src/system/text.ts';

type Ranges = readonly (readonly [number, number])[];

const MAX_DETAILED_FILES = 8;

const spans = (ranges: Ranges): string =>
  listSome(
    ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`)),
    8,
  );

export interface FileChange {
  name: string;
  how: 'changed' | 'removed' | 'replaced';
  changed: Ranges;
  holds: Ranges;
}

function changeLine({ name, how, changed, holds }: FileChange): string {
  if (how === 'removed') return `${name} has been removed since you saw it.`;
  if (how === 'replaced') return `${name} has been emptied or replaced: all that you saw of it is stale.`;
  const cause = `${name} has changed since you saw it`;
  if (changed.length === 0) return `${cause}. What you read still holds, but has moved: now lines ${spans(holds)}.`;
  const rest = holds.length > 0 ? `Lines ${spans(holds)} still hold.` : 'Nothing else that you saw holds.';
  return `${cause}. As numbered now, what you saw is stale at lines ${spans(changed)}. ${rest}`;
}

export function staleWarning(changes: FileChange[]): string {
  const others = changes.slice(MAX_DETAILED_FILES).map(({ name }) => name);
  return lines(
    ...changes.slice(0, MAX_DETAILED_FILES).map((change) => `[lh] ${changeLine(change)}`),
    others.length > 0 && `[lh] Also stale, so read again before you edit: ${listSome(others, 30)}.`,
  );
}

export interface FileState {
  name: string;
  fresh: Ranges;
  stale: Ranges;
}

/** Both lists start with the latest. */
export function wholeView(changed: string[], files: FileState[]): string {
  const states = files.map(({ name, fresh, stale }) =>
    [name, fresh.length > 0 && `fresh ${spans(fresh)}`, stale.length > 0 && `STALE ${spans(stale)}`]
      .filter(Boolean)
      .join(' '),
  );
  const view = lines(
    `[lh] Where you stand. Changed lately: ${listSome(changed, 12)}.`,
    states.length > 0 && 'Lines that you have seen, as numbered now:',
    ...states.slice(0, 12).map((state) => `- ${state}`),
    states.length > 12 && `- and ${states.length - 12} more files`,
  );
  return clipBytes(view, 2000);
}

const AGAIN = 'Run it again if you need it printed.';

export function readPointer(files: { name: string; ranges: Ranges; count: number }[]): string {
  const parts = files.map(({ name, ranges, count }) => `${name} lines ${spans(ranges)} of ${count}`);
  return `[lh] Unchanged since your earlier output, so use that: ${parts.join('; ')}. ${AGAIN}`;
}

export const SEARCH_POINTER = `[lh] These files are unchanged since you last ran this search, so use its earlier output. ${AGAIN}`;

const shown = (command: string): string => `\`${clip(oneLine(command), 80)}\``;

export const repeatNudge = (command: string): string =>
  `[lh] ${shown(command)} was a repeat: you changed nothing since its last run, and the result is the same.`;

export function failureNudge(command: string, times: number, changed: boolean): string {
  const since = changed ? 'Nothing done in between has affected it' : 'You changed nothing since its last run';
  return `[lh] ${shown(command)} gave the same failure again (${times} times in a row). ${since}; try another approach.`;
}
