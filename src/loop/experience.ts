import { lessonsNote } from '../../templates/experience.ts';
import type { Project } from '../journal/project.ts';
import type { Round } from '../journal/state.ts';
import { chooseLessons } from '../lessons/choose.ts';
import { isPromoted } from '../lessons/promoted.ts';
import { lessonsInForce } from '../lessons/store.ts';

/** The lessons for a round's brief. Its executor has the promoted ones from AGENTS.md. */
export async function lessonsFor(project: Project, { contract }: Round): Promise<string> {
  const lessons = await lessonsInForce(project);
  if (lessons.length === 0) return '';
  const promoted = isPromoted(project);
  const wanted = lessons.filter((lesson) => !promoted(lesson));
  return lessonsNote(await chooseLessons(wanted, contract), !contract.investigate);
}
