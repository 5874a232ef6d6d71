import type { Origin } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import type { Project } from '../../project/project.ts';
import { attempt } from '../../system/errors.ts';

const LOOK_MS = 250;

/**
 * Calls `leave` once the only thread that a server has heard from is a subagent that has ended and may take no
 * follow-up. Otherwise Codex ends that server at a later spawn, and holds the spawn up for two seconds.
 */
export function exitWhenIdle(project: Project, host: Host, leave: () => void): (event: Origin) => void {
  if (!host.hasServerPerThread) return () => {};
  let first: Origin | undefined;
  let looking: NodeJS.Timeout | undefined;
  return (event) => {
    if (first) {
      if (event.agent !== first.agent) clearInterval(looking);
      return;
    }
    first = event;
    const { agent, transcript } = event;
    if (agent === null || transcript === null) return;
    const isDone = () => project.store.latest()?.spent.includes(agent) && host.transcripts.turnHasEnded(transcript);
    looking = setInterval(() => attempt(isDone) && leave(), LOOK_MS).unref();
  };
}
