// Lessons as the user sees them, in `lessons` and in the workbench.
import type { Project } from '../project/project.ts';
import { type Lesson, MAX_LESSONS } from './lesson.ts';
import { isPromoted } from './promoted.ts';
import { readLessons } from './store.ts';

export type ListedLesson = Omit<Lesson, 'near'> & { promoted: boolean };

export async function listLessons(project: Project): Promise<ListedLesson[]> {
  const promoted = isPromoted(project);
  return (await readLessons(project)).map(({ near, ...lesson }) => ({ ...lesson, promoted: promoted(lesson) }));
}

/** Where it is from, and what has become of it. */
export function originOf({ by, at, run, round, retired, promoted, paths }: ListedLesson): string {
  const where = `round ${round} of run ${run}`;
  const retirements = {
    wrong: `${where} reported it as wrong`,
    'files-gone': `${paths.join(', ')} ${paths.length === 1 ? 'is' : 'are'} gone`,
    'crowded-out': `only ${MAX_LESSONS} are in force`,
  };
  const origin = retired
    ? `retired: ${retirements[retired]}`
    : `${by === 'user' ? 'yours' : where}, ${at.slice(0, 10)}`;
  return promoted ? `${origin}; in AGENTS.md` : origin;
}
