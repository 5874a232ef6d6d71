import type { Identity } from '../../hosts/agents/identity.ts';
import { type Answer, combine } from '../../hosts/answer.ts';
import type { ToolEvent } from '../../hosts/events.ts';
import { formatAnswer } from '../../hosts/hook-output.ts';
import type { Host } from '../../hosts/host.ts';
import type { HookAnswerer } from '../../hosts/resident-server.ts';
import { ledgerHandler } from '../../ledger/ledger.ts';
import { findProject, type Project } from '../../project/project.ts';
import { witnessSleep } from '../../recovery/sleep.ts';
import { messageOf } from '../../system/errors.ts';
import { Recent } from '../../system/recent.ts';
import { answerFault } from '../session/fault.ts';
import { withinLimit } from '../session/overflow.ts';
import { toolsOfSession } from '../tools/in-session.ts';
import { watchForEsc } from './esc.ts';
import { exitWhenIdle } from './idle-exit.ts';
import { residentHandler } from './resident.ts';

type Handler = (event: ToolEvent) => Answer | Promise<Answer>;

/**
 * The loop's guards and the ledger, side by side. A fault in one neither stops the other nor holds up the call.
 * `leave` is called when no more events can come. With an `identity`, all of them come from that agent of `run`.
 */
export function toolHooks(cwd: string, host: Host, leave = () => {}, identity?: Identity): HookAnswerer {
  const told = new Recent<string, true>(16);
  let project: Project | undefined;

  const safely = async (hook: string, work: () => Answer | Promise<Answer>): Promise<Answer> => {
    try {
      return await work();
    } catch (error) {
      // A lasting fault is told once, not on every call.
      if (told.has(messageOf(error))) return {};
      told.set(messageOf(error), true);
      return answerFault(project, hook, error);
    }
  };

  const open = async (): Promise<Handler> => {
    project = await findProject(cwd);
    const [resident, ledger] = [residentHandler(project, host), ledgerHandler(project, host)];
    const loop: Handler = (event) => resident({ ...event, ...identity });
    // No other process of the kit's lives through a round of a plain session.
    witnessSleep(project, (error) => answerFault(project, 'wake', error));
    const watchers = [
      exitWhenIdle(project, host, leave),
      watchForEsc(project, host, (error) => answerFault(project, 'Esc', error)),
      ...(identity ? [] : [toolsOfSession(project, host)]),
    ];
    return async (event) => {
      for (const hear of watchers) hear(event);
      const ask = (handler: Handler) => safely(event.hook, () => handler(event));
      if (event.kind === 'before-tool') {
        const guarded = await ask(loop);
        return guarded.refuse ? guarded : combine(guarded, await ask(ledger));
      }
      // The ledger looks first: the loop may run a formatter, whose changes are not the call's.
      const noted = await ask(ledger);
      return combine(await ask(loop), noted);
    };
  };

  // Begun now, while the model is still thinking, and again after a failure.
  let opening = open().catch(() => undefined);

  return async (input, thread) => {
    const hook = String(input.hook_event_name);
    const answer = await safely(hook, async () => {
      const handle = (await opening) ?? (await open());
      opening = Promise.resolve(handle);
      const event = host.parseToolEvent(input, thread);
      return event.kind === 'own-tool' ? { approve: true } : withinLimit(project as Project, await handle(event));
    });
    return formatAnswer(host, hook, answer);
  };
}
