import type { Answer } from '../../hosts/answer.ts';
import { recordFault } from '../../project/hook-log.ts';
import type { Project } from '../../project/project.ts';
import { withDiskState } from '../../system/disk.ts';
import { faultNotice } from '../notices.ts';

/** A fault in the kit lets the host go on, and is told to the user, to the model and to the log. */
export function answerFault(project: Project | undefined, hook: string, error: unknown): Answer {
  const message = withDiskState(error, '.');
  if (project) recordFault(project.repo.privateDir, hook, message);
  const notice = faultNotice(message);
  return { notice, context: notice };
}
