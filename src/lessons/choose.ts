// Which lessons a brief carries.
import { lessonLine } from '../../templates/experience.ts';
import type { Contract } from '../config/contract.ts';
import type { Lesson } from './lesson.ts';

const BRIEF_BYTES = 1024;

type Candidate = Pick<Lesson, 'id' | 'text' | 'paths' | 'near'>;
type Step = Pick<Contract, 'step' | 'accept' | 'scope' | 'context'>;

/** In order, each that there is still room for. */
export function fitting<T extends Candidate>(lessons: T[]): T[] {
  let room = BRIEF_BYTES;
  return lessons.filter((lesson) => {
    const size = Buffer.byteLength(lessonLine(lesson)) + 1;
    if (size > room) return false;
    room -= size;
    return true;
  });
}

/** `lessons` come in the order that settles ties, and that fills any room which the step's words leave. */
export async function chooseLessons<T extends Candidate>(lessons: T[], step: Step): Promise<T[]> {
  if (fitting(lessons).length === lessons.length) return lessons;
  const { ranked } = await import('./search.ts');
  const words = [step.step, ...step.accept.map(({ text }) => text)].join(' ');
  return fitting([...new Set([...ranked(lessons, words, [...step.scope, ...step.context]), ...lessons])]);
}
