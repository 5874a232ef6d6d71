// No agent of a run gets a program of its own run outside the sandbox.
import { type Answer, combine } from '../../hosts/answer.ts';
import type { Origin } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import type { Project } from '../../project/project.ts';
import { NOTICE } from '../notices.ts';
import { runnerMode } from './runner-mode.ts';

/** What is open that the kit cannot close. `run` starts its agents on a guarded PATH. */
export const exposure = (project: Project, host: Host, origin: Origin): string | undefined =>
  runnerMode() ? undefined : host.exposure(project, origin);

/**
 * Follows work in which an agent's code ran. No round starts beside a stray program, so one that is there now was
 * planted, and is set aside before another session, or the user's shell, finds it.
 */
export async function sweepAfter(project: Project, host: Host, work: Promise<Answer>): Promise<Answer> {
  await work.catch(() => {});
  const run = project.store.latest();
  const planted = run && !runnerMode() ? host.setAsidePlanted?.() : undefined;
  if (!run || !planted) return work;
  const flag = NOTICE.planted(planted.program, planted.movedTo);
  await project.store.record(run.id, { type: 'flagged', flag });
  return combine(await work, { notice: `[lh] Flag: ${flag}` });
}
