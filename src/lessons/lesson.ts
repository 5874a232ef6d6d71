// What is known of each lesson, and what follows from that. Nothing here touches a file.
import { idOf } from '../journal/wording-id.ts';

export const MAX_LESSONS = 500;
/** With those that are retired or rolled back, which may yet return. */
const MAX_KEPT = 2 * MAX_LESSONS;

/** One time that a lesson was given or reported as wrong: by a round that passed or, with no `run`, by the user. */
export interface Mention {
  at: string;
  run?: string;
  round?: number;
  wrong?: boolean;
  rolledBack?: boolean;
}

export interface StoredLesson {
  id: string;
  text: string;
  /** The files and folders that it names, from the repository's root. */
  paths: string[];
  /** Some files that its round changed. */
  near: string[];
  byUser?: boolean;
  /** Oldest first. */
  mentions: Mention[];
}

export type Retirement = 'wrong' | 'files-gone' | 'crowded-out';

/** `at`, `run` and `round` say when it was last given or, if it is `wrong`, who reported that. */
export interface Lesson extends Pick<StoredLesson, 'id' | 'text' | 'paths' | 'near'> {
  by: 'user' | 'executor';
  at: string;
  run: string | null;
  round: number | null;
  retired: Retirement | null;
}

function mentioned(entry: StoredLesson, mention: Mention): StoredLesson {
  return { ...entry, mentions: [...entry.mentions, mention].sort((a, b) => a.at.localeCompare(b.at)) };
}

/** A repeat adds a mention to the lesson that is there. */
export function withLesson(
  stored: StoredLesson[],
  lesson: Pick<StoredLesson, 'text' | 'paths' | 'near'>,
  mention: Mention,
): StoredLesson[] {
  const id = idOf(lesson.text);
  const entry = stored.find((other) => other.id === id) ?? { id, ...lesson, mentions: [] };
  const byUser = entry.byUser || mention.run === undefined;
  return [...stored.filter((other) => other !== entry), mentioned({ ...entry, paths: lesson.paths, byUser }, mention)];
}

export function withWrong(stored: StoredLesson[], ids: string[], mention: Mention): StoredLesson[] {
  return stored.map((entry) => (ids.includes(entry.id) ? mentioned(entry, { ...mention, wrong: true }) : entry));
}

/** `rounds` are all of the run's that are rolled back now. */
export function withRollbacks(stored: StoredLesson[], run: string, rounds: Set<number | undefined>): StoredLesson[] {
  const mark = (mention: Mention) =>
    mention.run === run ? { ...mention, rolledBack: rounds.has(mention.round) } : mention;
  return stored.map((entry) => ({ ...entry, mentions: entry.mentions.map(mark) }));
}

/** The user's first, then the latest first. Retirement is worked out anew each time, so it ends when its cause does. */
export function lessonsFrom(stored: StoredLesson[], gone: Set<string>): Lesson[] {
  const lessons = stored.flatMap(({ id, text, paths, near, byUser, mentions }): Lesson[] => {
    const counted = mentions.filter(({ rolledBack }) => !rolledBack);
    if (counted.every(({ wrong }) => wrong)) return [];
    const { at, run = null, round = null, wrong } = counted.at(-1) as Mention;
    const isOrphan = paths.length > 0 && paths.every((path) => gone.has(path));
    const retired = wrong ? 'wrong' : isOrphan ? 'files-gone' : null;
    return [{ id, text, paths, near, by: byUser ? 'user' : 'executor', at, run, round, retired }];
  });
  let places = MAX_LESSONS;
  return lessons
    .sort((a, b) => Number(b.by === 'user') - Number(a.by === 'user') || b.at.localeCompare(a.at))
    .map((lesson) => (lesson.retired || places-- > 0 ? lesson : { ...lesson, retired: 'crowded-out' }));
}

/** Without what can no longer matter. Only the runs that are `reversible` can still be rolled back, or undone. */
export function compacted(stored: StoredLesson[], reversible: string[], gone: Set<string>): StoredLesson[] {
  const isFinal = ({ run }: Mention) => run === undefined || !reversible.includes(run);
  const alive = stored.flatMap((entry) => {
    const mentions = entry.mentions.filter((mention) => !(mention.rolledBack && isFinal(mention)));
    const last = mentions.findLastIndex((mention) => isFinal(mention) && !mention.wrong);
    return mentions.some(({ wrong }) => !wrong) ? [{ ...entry, mentions: mentions.slice(Math.max(last, 0)) }] : [];
  });
  if (alive.length <= MAX_KEPT) return alive;
  const inForce = new Set(lessonsFrom(alive, gone).flatMap(({ id, retired }) => (retired ? [] : id)));
  const dropped = new Set(alive.filter(({ id }) => !inForce.has(id)).slice(0, alive.length - MAX_KEPT));
  return alive.filter((entry) => !dropped.has(entry));
}
