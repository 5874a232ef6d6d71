// The resident hook server: Codex starts one for each thread, and calls it around every tool call.
import { formatAnswer } from '../src/codex/answers.ts';
import { serveHooks } from '../src/codex/resident-server.ts';
import { parseToolEvent } from '../src/codex/tool-events.ts';
import { answerFault } from '../src/loop/fault.ts';
import { residentHandler } from '../src/loop/resident.ts';
import { findProject, type Project } from '../src/run/project.ts';
import { messageOf } from '../src/system/errors.ts';

let project: Project | undefined;
let handle: ReturnType<typeof residentHandler> | undefined;
let lastFault: string | undefined;

serveHooks(async (input, thread) => {
  if (process.env.LH_DISABLE === '1') return '';
  const hook = String(input.hook_event_name);
  try {
    project ??= await findProject(process.cwd());
    handle ??= residentHandler(project);
    return formatAnswer(hook, await handle(parseToolEvent(input, thread)));
  } catch (error) {
    // A lasting fault is told once, not on every call.
    if (lastFault === messageOf(error)) return '';
    lastFault = messageOf(error);
    return formatAnswer(hook, answerFault(project, hook, error));
  }
});
