// The command hook: a host starts it once for each loop event.
import { text } from 'node:stream/consumers';
import * as claude from '../src/hosts/claude/events.ts';
import * as codex from '../src/hosts/codex/events.ts';
import { isSessionStart, takeHost } from '../src/hosts/events.ts';
import { formatAnswer } from '../src/hosts/hook-output.ts';
import { recordHook } from '../src/journal/hook-log.ts';
import { findProject, type Project } from '../src/journal/project.ts';
import { NOTICE } from '../src/loop/notices.ts';
import { handle } from '../src/loop/session/dispatch.ts';
import { answerFault } from '../src/loop/session/fault.ts';
import { withinLimit } from '../src/loop/session/overflow.ts';
import { attendRunner } from '../src/loop/session/runner-mode.ts';
import { leaveWithParent } from '../src/system/liveness.ts';
import { guardPath } from '../src/system/search-path.ts';

async function main(): Promise<string> {
  leaveWithParent();
  const host = takeHost();
  const input = await text(process.stdin);
  // The TUI's hooks run in a daemon that keeps the environment of whoever started it, so "off" must not be silent.
  if (process.env.LH_DISABLE === '1')
    return isSessionStart(input) ? formatAnswer(host, 'SessionStart', { notice: NOTICE.off }) : '';
  let project: Project | undefined;
  let hook = 'unknown';
  try {
    guardPath();
    project = await findProject(process.cwd());
    const event = { codex, claude }[host].parseEvent(input);
    hook = event.hook;
    recordHook(project.repo.privateDir, hook);
    attendRunner(project);
    return formatAnswer(host, hook, withinLimit(project, await handle(project, event)));
  } catch (error) {
    return formatAnswer(host, hook, answerFault(project, hook, error));
  }
}

void main().then((answer) => process.stdout.write(answer));
