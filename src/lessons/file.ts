// The file that holds a repository's lessons: one JSON value a line, so that damage to a line costs that line alone.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../git/repository.ts';
import { ifPresent, writeAtomic } from '../system/files.ts';
import { parseStoredLines } from '../system/stored-json.ts';
import type { StoredLesson } from './lesson.ts';

/** How far a run's journal has been taken in. */
export interface Bookmark {
  run: string;
  /** The run's `lessonsVersion`, which stored files have under this name. */
  taught: number;
  /** The last round that was read. */
  round: number;
}

export interface LessonsFile {
  stored: StoredLesson[];
  bookmarks: Bookmark[];
  damaged?: boolean;
}

/** In the git directory that all worktrees share, which no agent can write. */
export const lessonsFile = ({ commonDir }: Repository): string => join(commonDir, 'lh', 'lessons.jsonl');

export const damagedCopy = (repo: Repository): string => `${lessonsFile(repo)}.damaged`;

const areTexts = (values: unknown): boolean =>
  Array.isArray(values) && values.every((each) => typeof each === 'string');

const isLesson = (row: Partial<StoredLesson>): row is StoredLesson =>
  Array.isArray(row.mentions) &&
  [[row.id, row.text], row.paths, row.near, row.mentions.map((mention) => mention?.at)].every(areTexts);

const isBookmark = (row: Partial<Bookmark>): row is Bookmark =>
  typeof row.run === 'string' && [row.taught, row.round].every(Number.isInteger);

export function readContents(repo: Repository): LessonsFile {
  const text = ifPresent(() => readFileSync(lessonsFile(repo), 'utf8'));
  const { values, damaged } = parseStoredLines<object>(text, (row) => isLesson(row) || isBookmark(row));
  return { stored: values.filter(isLesson), bookmarks: values.filter(isBookmark), damaged };
}

/** The caller holds the lock. */
export function writeContents(repo: Repository, { stored, bookmarks, damaged }: LessonsFile): void {
  if (damaged) copyFileSync(lessonsFile(repo), damagedCopy(repo));
  const text = [...bookmarks, ...stored].map((row) => `${JSON.stringify(row)}\n`).join('');
  writeAtomic(lessonsFile(repo), text, { flush: true });
}
