import { lessonsNote } from '../../templates/experience.ts';
import { chooseLessons } from '../run/lessons/choose.ts';
import { isPromoted } from '../run/lessons/promoted.ts';
import { lessonsInForce } from '../run/lessons/store.ts';
import type { Project } from '../run/project.ts';
import type { Round } from '../run/state.ts';

/** The lessons for a round's brief. Its executor has the promoted ones from AGENTS.md. */
export async function lessonsFor(project: Project, { contract }: Round): Promise<string> {
  const lessons = await lessonsInForce(project);
  if (lessons.length === 0) return '';
  const promoted = isPromoted(project);
  const wanted = lessons.filter((lesson) => !promoted(lesson));
  return lessonsNote(await chooseLessons(wanted, contract), !contract.investigate);
}
