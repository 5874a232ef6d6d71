import { listLessons, originOf } from '../../lessons/list.ts';
import type { Project } from '../../project/project.ts';

export interface LessonsView {
  lessons: { id: string; text: string; origin: string; retired: boolean }[];
}

export async function lessonsView(project: Project): Promise<LessonsView> {
  const lessons = (await listLessons(project)).map((lesson) => {
    const { id, text, retired } = lesson;
    return { id, text, origin: originOf(lesson), retired: retired !== null };
  });
  return { lessons };
}
