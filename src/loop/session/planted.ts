// No agent of a run gets a program of its own run outside the sandbox.
import { type Answer, combine } from '../../hosts/answer.ts';
import type { Host } from '../../hosts/host.ts';
import type { Project } from '../../project/project.ts';
import { NOTICE } from '../notices.ts';

/**
 * Follows work in which an agent's code ran. No round starts beside a stray program, so one that is there now was
 * planted, and is set aside before another session, or the user's shell, finds it.
 */
export async function sweepAfter(project: Project, host: Host, work: Promise<Answer>): Promise<Answer> {
  await work.catch(() => {});
  const run = project.store.latest();
  const planted = run && host.setAsidePlanted?.();
  if (!run || !planted) return work;
  const flag = NOTICE.planted(planted.program, planted.movedTo);
  await project.store.record(run.id, { type: 'flagged', flag });
  return combine(await work, { notice: `[lh] Flag: ${flag}` });
}
