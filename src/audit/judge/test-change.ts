import { successorOf } from './follow.ts';
import { rewritten } from './intact.ts';
import type { ChangedFile } from './test-files.ts';
import { essence } from './weakening.ts';

/** What became of a file that held tests. */
export interface TestFileChange {
  path: string;
  how: 'extended' | 'shortened' | 'moved' | 'deleted' | 'edited';
}

const linesOf = (text = ''): string[] => text.split('\n').map(essence).filter(Boolean);

function gainedBy({ before, after }: ChangedFile): string[] {
  const had = new Set(linesOf(before?.text));
  return linesOf(after?.text).filter((line) => !had.has(line));
}

const reversed = (file: ChangedFile): ChangedFile => ({ ...file, before: file.after, after: file.before });

/** Whether the file lost lines, and other files gained all of them. */
function hasMovedOut(file: ChangedFile, files: ChangedFile[]): boolean {
  const lost = gainedBy(reversed(file));
  if (lost.length === 0) return false;
  const elsewhere = new Set(files.filter((other) => other !== file).flatMap(gainedBy));
  return lost.every((line) => elsewhere.has(line));
}

function howChanged(file: ChangedFile, files: ChangedFile[]): TestFileChange['how'] {
  if (!file.after) return successorOf(file, files) ? 'moved' : 'deleted';
  const [before, after] = [linesOf(file.before?.text), linesOf(file.after.text)];
  if (after.length > before.length && rewritten(files, [file.path]).length === 0) return 'extended';
  if (hasMovedOut(file, files)) return 'moved';
  const onlyLost = after.length < before.length && rewritten(files.map(reversed), [file.path]).length === 0;
  return onlyLost ? 'shortened' : 'edited';
}

export const testFileChanges = (files: ChangedFile[], paths: string[]): TestFileChange[] =>
  files.flatMap((file) => (paths.includes(file.path) ? { path: file.path, how: howChanged(file, files) } : []));
