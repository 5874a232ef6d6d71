import type { Activity, Ending } from '../../journal/calls.ts';
import { RUNNER_VARIABLE } from '../../loop/session/runner-mode.ts';
import { endTurn } from '../../loop/session/turn-end.ts';
import { recordFault } from '../../project/hook-log.ts';
import { publishMemory } from '../../project/state-folder.ts';
import { witnessSleep } from '../../recovery/sleep.ts';
import { withDiskState } from '../../system/disk.ts';
import { messageOf } from '../../system/errors.ts';
import { clip, oneLine } from '../../system/text.ts';
import { STOPPED } from '../next-action.ts';
import { ownClock } from '../own-clock.ts';
import { closeRoundOf, haltNow, outcomeOf, publish, type RunManager, TICK_MS, type Watch } from '../watch.ts';
import type { Cast } from './cast.ts';
import { Crew } from './crew.ts';
import { outsideSession } from './session.ts';
import { OutsideTurn } from './turn.ts';

const DOING: Record<string, Activity['what']> = { manager: 'planning', executor: 'executing', reviewer: 'reviewing' };

/** Managers that work in `cwd`, with `run` itself in the place of a host and its hooks. */
export function outsideManagers(watch: Watch, cast: Cast, cwd: string): RunManager {
  const { tally, record, lease } = watch;
  const project = { ...watch.project, cwd };
  witnessSleep(project, (error) => recordFault(project.repo.privateDir, 'wake', messageOf(error)));

  return async (prompt, mode) => {
    process.env[RUNNER_VARIABLE] = mode;
    const before = { tokens: tally.tokens, round: project.store.latest()?.round?.agent };
    const ownSeconds = ownClock();
    const halting = new AbortController();
    const session = outsideSession(project, cast, halting.signal);
    let halt: Ending | undefined;
    let fault: unknown;
    let closing: Promise<void> | undefined;

    function look(isChecking = !crew.working): void {
      const run = project.store.latest();
      publish(watch, run, before.tokens + crew.tokens, isChecking);
      record.does(DOING[crew.working ?? ''] ?? 'checking');
      const own = ownSeconds({ run, hookBusy: crew.working !== 'manager', working: [] });
      halt ??= haltNow(watch, own, isChecking);
      // The round is closed first, or a halted audit would go down as the kit's own fault.
      if (halt)
        closing ??= closeRoundOf(project, session.turn.session, halt.why)
          .catch(fail)
          .then(() => halting.abort());
    }
    function fail(error: unknown): void {
      fault ??= error;
      halting.abort();
    }
    const crew: Crew = new Crew(session, cast.host, lease, async () => {
      look(false);
      await closing;
      halting.signal.throwIfAborted();
    });
    const ticks = setInterval(() => {
      try {
        look();
      } catch (error) {
        fail(error);
      }
    }, TICK_MS);

    const turn = new OutsideTurn(session, cast, crew);
    await turn.play(prompt).catch((error) => halt || fail(error));
    clearInterval(ticks);
    await closing;
    crew.close();

    const crash = fault && !halt ? `the kit failed: ${clip(oneLine(withDiskState(fault, cwd)), 400)}` : turn.end.crash;
    await closeRoundOf(project, session.turn.session, halt?.why ?? crash ?? 'its manager ended');
    await endTurn(project, session.turn.session);
    await publishMemory(project);
    publish(watch, project.store.latest(), before.tokens + crew.tokens, false);
    return {
      ...turn.end,
      ...outcomeOf(project, cwd, before.round),
      crash,
      halt: watch.stopped.aborted ? STOPPED : halt,
      reachedModel: true,
    };
  };
}
