import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { overflowNote } from '../../../templates/overflow.ts';
import type { Answer } from '../../hosts/answer.ts';
import { MAX_TEXT_BYTES } from '../../hosts/hook-output.ts';
import type { Project } from '../../project/project.ts';
import { writeAtomic } from '../../system/files.ts';
import { clipBytes, lines, plain } from '../../system/text.ts';

/** A host gives the model only a part of a long text. Such a text goes into a file, and the model is sent there. */
export function withinLimit(project: Project, answer: Answer): Answer {
  const text = plain(lines(answer.context, answer.refuse));
  if (Buffer.byteLength(text) <= MAX_TEXT_BYTES) return answer;
  const id = project.store.latestId();
  const folder = id === undefined ? project.repo.privateDir : project.store.logs(id);
  const file = join(folder, `message-${createHash('sha256').update(text).digest('hex').slice(0, 12)}.txt`);
  mkdirSync(folder, { recursive: true });
  writeAtomic(file, `${text}\n`);
  const note = overflowNote(relative(project.cwd, file).split(sep).join('/'), text);
  const fitted = `${note}\n${clipBytes(text, MAX_TEXT_BYTES / 3)}`;
  return answer.refuse ? { ...answer, context: undefined, refuse: fitted } : { ...answer, context: fitted };
}
