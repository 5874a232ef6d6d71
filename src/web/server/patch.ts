// Turns git's diff output into what the page draws.
import { diffWordsWithSpace } from 'diff';
import { clip } from '../../system/text.ts';

export interface ChangedFile {
  path: string;
  /** Its earlier name, if it was renamed. */
  from: string | null;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Both modes, if they differ. */
  modes: [string, string] | null;
  /** Null for a binary file. */
  lines: { added: number; deleted: number } | null;
}

export interface DiffLine {
  kind: 'hunk' | 'same' | 'added' | 'deleted' | 'remark';
  before?: number;
  after?: number;
  /** The text, in stretches that are in turn unchanged and changed from the line's counterpart. */
  parts: string[];
  /** What the tests miss on it. */
  gap?: string;
}

const MAX_LINE = 2000;
const MAX_WORD_EDITS = 20;

/** Shows the characters that would otherwise be unseen, or would reorder the code around them. */
export function visible(text: string): string {
  return text.replace(/[^\P{Cc}\t]|[\u200b\u2028-\u202e\u2066-\u2069\ufeff]/gu, (character) => {
    if (character === '\r') return '␍';
    return `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`;
  });
}

export interface ListedFile extends ChangedFile {
  /** How the `index` line of this file's own patch names its two sides. */
  blobs: string;
}

const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** Reads `--raw --numstat -z`, which lists every file in one form and then again in the other. */
export function parseListing(output: string): ListedFile[] {
  const fields = output.split('\0');
  const files: ListedFile[] = [];
  let at = 0;
  const take = () => fields[at++] ?? '';
  while (fields[at]?.startsWith(':')) {
    const [oldMode = '', newMode = '', oldBlob, newBlob, letter = ''] = take().slice(1).split(' ');
    const status = STATUSES[letter.charAt(0)] ?? 'modified';
    const from = status === 'renamed' ? take() : null;
    const remoded = oldMode !== newMode && status !== 'added' && status !== 'deleted';
    const modes: ChangedFile['modes'] = remoded ? [oldMode, newMode] : null;
    files.push({ path: take(), from, status, modes, lines: null, blobs: `${oldBlob}..${newBlob}` });
  }
  for (const file of files) {
    const [added, deleted] = take().split('\t');
    if (file.from !== null) at += 2;
    if (added !== '-') file.lines = { added: Number(added), deleted: Number(deleted) };
  }
  return files;
}

/** One file's lines. A path also matches the folder that took its place, so the blobs pick the file's own part. */
export function parsePatch(patch: string, blobs: string): DiffLine[] {
  const sides = blobs.split('..').filter((blob) => /[^0]/.test(blob));
  const lines: DiffLine[] = [];
  let place: 'header' | 'our header' | 'our hunks' = 'header';
  let [before, after] = [0, 0];
  for (const row of patch.split('\n')) {
    if (row.startsWith('diff --git ')) place = 'header';
    else if (place === 'header') {
      if (row.startsWith('index ') && sides.some((blob) => row.includes(blob))) place = 'our header';
    } else if (row.startsWith('@@')) {
      place = 'our hunks';
      [before = 0, after = 0] = (/-(\d+)\S* \+(\d+)/.exec(row) ?? []).slice(1).map(Number);
      lines.push({ kind: 'hunk', parts: [row] });
    } else if (place === 'our hunks' && row) {
      const parts = [row.slice(1)];
      if (row[0] === '+') lines.push({ kind: 'added', after: after++, parts });
      else if (row[0] === '-') lines.push({ kind: 'deleted', before: before++, parts });
      else if (row[0] === ' ') lines.push({ kind: 'same', before: before++, after: after++, parts });
      else lines.push({ kind: 'remark', parts: [row.slice(2)] });
    }
  }
  return lines;
}

/** Splits two versions of a line around the words that differ, if most of them are the same. */
function markWords(deleted: DiffLine, added: DiffLine): void {
  const [old = '', now = ''] = [deleted.parts[0], added.parts[0]];
  const changes = diffWordsWithSpace(old, now, { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const same = changes.reduce((sum, change) => sum + (change.added || change.removed ? 0 : change.value.length), 0);
  if (same * 2 < Math.max(old.length, now.length)) return;
  for (const [line, others] of [
    [deleted, 'added'],
    [added, 'removed'],
  ] as const) {
    line.parts = [''];
    for (const change of changes.filter((one) => !one[others])) {
      const marked = change.added || change.removed;
      if (marked === (line.parts.length % 2 === 0)) line.parts[line.parts.length - 1] += change.value;
      else line.parts.push(change.value);
    }
  }
}

/** Lines made fit to show. Where some lines replace as many others, each is compared with its counterpart. */
export function readable(raw: DiffLine[]): DiffLine[] {
  const lines = raw.map((line) => ({ ...line, parts: [visible(clip(line.parts.join(''), MAX_LINE))] }));
  const kinds = lines.map(({ kind }) => kind[0]).join('');
  for (const { index, 1: deleted = '', 2: added = '' } of kinds.matchAll(/(d+)(a*)/g)) {
    if (deleted.length !== added.length) continue;
    for (let at = index; at < index + added.length; at++) {
      markWords(lines[at] as DiffLine, lines[at + added.length] as DiffLine);
    }
  }
  return lines;
}
