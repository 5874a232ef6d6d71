// A repository's lessons. A round's lessons are recorded with its verdict, in one line of the journal, and the file
// follows the journals: each reader first takes in what it lacks. So no kill can leave the two disagreeing.

import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { repoPath } from '../git/repo-path.ts';
import type { LessonLines } from '../journal/events.ts';
import { JournalError } from '../journal/file.ts';
import { idOf } from '../journal/wording-id.ts';
import { recordFault } from '../project/hook-log.ts';
import type { Project } from '../project/project.ts';
import { type RunStore, storesOfAllWorktrees } from '../project/store.ts';
import { InputError, messageOf } from '../system/errors.ts';
import { withLock } from '../system/lock.ts';
import { advice } from '../system/self.ts';
import { clip, oneLine, visibleLine } from '../system/text.ts';
import { damagedCopy, type LessonsFile, lessonsFile, readContents, writeContents } from './file.ts';
import {
  compacted,
  type Lesson,
  lessonsFrom,
  MAX_LESSONS,
  type StoredLesson,
  withLesson,
  withRollbacks,
  withWrong,
} from './lesson.ts';
import { MAX_LESSON_BYTES } from './message.ts';
import { filesOf, pathsGone, pathsNamed } from './paths.ts';

const MAX_NEAR = 8;
/** A round waits no longer than this for another writer. */
const HOOK_PATIENCE_MS = 3000;

/** The latest run of each worktree. No other can change, and each was taken in before the next one opened. */
function latestRuns({ repo }: Project): { store: RunStore; id: string }[] {
  return storesOfAllWorktrees(repo.commonDir).flatMap((store) => {
    const id = store.latestId();
    return id === undefined ? [] : { store, id };
  });
}

function isAhead(store: RunStore, id: string, { bookmarks }: LessonsFile): boolean {
  try {
    return (store.latest()?.lessonsVersion ?? 0) !== (bookmarks.find(({ run }) => run === id)?.taught ?? 0);
  } catch (error) {
    // Its own worktree is told of that, and its earlier lessons stay.
    if (error instanceof JournalError) return false;
    throw error;
  }
}

async function takeIn({ repo }: Project, store: RunStore, id: string, contents: LessonsFile): Promise<LessonsFile> {
  const { run, rounds } = store.history(id);
  const read = contents.bookmarks.find((bookmark) => bookmark.run === id)?.round ?? 0;
  const fresh = rounds.filter(({ n, lessons }) => n > read && lessons);
  let { stored } = contents;
  for (const { n, lessons: lines, endedAt, saved, audit, turn } of fresh) {
    const { lessons, wrong } = lines as LessonLines;
    const mention = { at: endedAt as string, run: id, round: n };
    const files = await filesOf(repo, saved?.tree);
    const near = (audit?.changes ?? []).slice(0, MAX_NEAR).map(({ path }) => path);
    stored = withWrong(stored, wrong, mention);
    for (const text of lessons) {
      stored = withLesson(stored, { text, near, paths: pathsNamed(text, files, turn.dir) }, mention);
    }
  }
  const others = contents.bookmarks.filter((bookmark) => bookmark.run !== id);
  return {
    ...contents,
    stored: withRollbacks(stored, id, new Set(rounds.flatMap(({ n, rolledBack }) => (rolledBack ? n : [])))),
    bookmarks: [...others, { run: id, taught: run.lessonsVersion, round: fresh.at(-1)?.n ?? read }],
  };
}

const goneFrom = ({ repo }: Project, stored: StoredLesson[]) =>
  pathsGone(
    repo,
    stored.flatMap(({ paths }) => paths),
  );

function update(
  project: Project,
  change: (stored: StoredLesson[]) => StoredLesson[],
  patienceMs?: number,
): Promise<StoredLesson[]> {
  const { repo } = project;
  const work = async () => {
    let contents = readContents(repo);
    const latest = latestRuns(project);
    for (const { store, id } of latest) {
      if (isAhead(store, id, contents)) contents = await takeIn(project, store, id, contents);
    }
    const ids = latest.map(({ id }) => id);
    const stored = compacted(change(contents.stored), ids, await goneFrom(project, contents.stored));
    writeContents(repo, { ...contents, stored, bookmarks: contents.bookmarks.filter(({ run }) => ids.includes(run)) });
    if (contents.damaged) {
      recordFault(
        repo.privateDir,
        'lessons',
        `Damaged lines were left out. The file as it was is ${damagedCopy(repo)}.`,
      );
    }
    return stored;
  };
  mkdirSync(dirname(lessonsFile(repo)), { recursive: true });
  return withLock(lessonsFile(repo), work, patienceMs);
}

/** Writes only if the file is behind, so a repository with no lessons never gets one. */
async function upToDate(project: Project, patienceMs?: number): Promise<StoredLesson[]> {
  const contents = readContents(project.repo);
  const isBehind = contents.damaged || latestRuns(project).some(({ store, id }) => isAhead(store, id, contents));
  return isBehind ? update(project, (stored) => stored, patienceMs) : contents.stored;
}

/** All lessons, the retired ones too. */
export async function readLessons(project: Project, patienceMs?: number): Promise<Lesson[]> {
  const stored = await upToDate(project, patienceMs);
  return lessonsFrom(stored, await goneFrom(project, stored));
}

/** The loop goes on without lessons sooner than stop for them. `doctor` shows the fault. */
function orNone<T>({ repo }: Project, reading: Promise<T[]>): Promise<T[]> {
  return reading.catch((error: unknown) => {
    recordFault(repo.privateDir, 'lessons', messageOf(error));
    return [];
  });
}

export async function lessonsInForce(project: Project): Promise<Lesson[]> {
  return (await orNone(project, readLessons(project, HOOK_PATIENCE_MS))).filter(({ retired }) => !retired);
}

/** Brings the file up to date now, since the journal may not be the latest, or there at all, when it is next read. */
export async function saveLessons(project: Project): Promise<void> {
  await orNone(project, upToDate(project, HOOK_PATIENCE_MS));
}

/** Adds a lesson of the user's, and tells whether it was there already. */
export async function addLesson(project: Project, words: string): Promise<{ id: string; merged: boolean }> {
  const text = visibleLine(words.slice(0, 64 * MAX_LESSON_BYTES));
  if (!text) throw new InputError('The lesson is empty. Say what later executors should know.');
  if (Buffer.byteLength(text) > MAX_LESSON_BYTES) {
    throw new InputError(`The lesson is over ${MAX_LESSON_BYTES} bytes. Shorten it, or name a file that has the rest.`);
  }
  const paths = pathsNamed(text, await filesOf(project.repo), repoPath(project.repo, project.cwd));
  const added = { id: idOf(text), merged: false };
  await update(project, (stored) => {
    added.merged = stored.some(({ id }) => id === added.id);
    if (stored.filter(({ id, byUser }) => byUser && id !== added.id).length >= MAX_LESSONS) {
      throw new InputError(`You have added ${MAX_LESSONS} lessons, which is the most. Forget one first.`);
    }
    return withLesson(stored, { text, paths, near: [] }, { at: new Date().toISOString() });
  });
  return added;
}

/** The lesson whose id begins with `start`. */
export function lessonNamed<T extends { id: string }>(lessons: T[], start: string): T {
  const [found, other] = lessons.filter(({ id }) => start && id.startsWith(start.toLowerCase()));
  if (found && !other) return found;
  const problem = other ? "Several lessons' ids begin with" : 'No lesson has the id';
  throw new InputError(`${problem} "${clip(oneLine(start), 40)}". ${advice('lessons')} lists them.`);
}

export async function forgetLessons(project: Project, ids: string[]): Promise<void> {
  await update(project, (stored) => stored.filter(({ id }) => !ids.includes(id)));
}
