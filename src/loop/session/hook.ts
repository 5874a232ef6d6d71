import { isSessionStart } from '../../hosts/events.ts';
import { formatAnswer } from '../../hosts/hook-output.ts';
import type { Host } from '../../hosts/host.ts';
import { recordHook } from '../../project/hook-log.ts';
import { findProject, type Project } from '../../project/project.ts';
import { guardPath } from '../../system/search-path.ts';
import { NOTICE } from '../notices.ts';
import { handle } from './dispatch.ts';
import { answerFault } from './fault.ts';
import { withinLimit } from './overflow.ts';

/** From a command hook's input to its output. It never rejects. */
export async function answerHook(host: Host, cwd: string, input: string): Promise<string> {
  // Hooks may run in a daemon that keeps the environment of whoever started it, so "off" must not be silent.
  if (process.env.LH_DISABLE === '1')
    return isSessionStart(input) ? formatAnswer(host, 'SessionStart', { notice: NOTICE.off(host.restartDaemon) }) : '';
  let project: Project | undefined;
  let hook = 'unknown';
  try {
    guardPath(cwd);
    project = await findProject(cwd);
    const event = host.parseEvent(input);
    hook = event.hook;
    recordHook(project.repo.privateDir, hook);
    return formatAnswer(host, hook, withinLimit(project, await handle(project, host, event)));
  } catch (error) {
    return formatAnswer(host, hook, answerFault(project, hook, error));
  }
}
