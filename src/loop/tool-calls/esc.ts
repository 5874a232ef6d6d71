import type { Origin } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { type Project, unfinishedRun } from '../../project/project.ts';
import { publishMemory } from '../../project/state-folder.ts';
import { closeDeadRound } from '../../recovery/dead-rounds.ts';
import { stampOf } from '../../system/files.ts';

const LOOK_MS = 250;

/**
 * In Claude Code, Esc fires no hook and leaves only a line in the transcript. The turn must end on record now, or what
 * the user edits next would pass for the executor's work.
 */
export function watchForEsc(project: Project, host: Host, onFault: (error: unknown) => void): (event: Origin) => void {
  const { rootTranscript = (own) => own, wasInterrupted } = host.transcripts;
  if (!wasInterrupted) return () => {};
  let heard: Origin | undefined;
  let seen: string | undefined;

  const look = async (): Promise<void> => {
    if (!heard?.transcript || unfinishedRun(project)?.turn?.session !== heard.session) return;
    const transcript = rootTranscript(heard.transcript);
    const stamp = stampOf(transcript);
    if (stamp === seen) return;
    seen = stamp;
    if (!wasInterrupted(transcript)) return;
    await closeDeadRound(project);
    await (await import('../session/turn-end.ts')).onInterrupt(project, host, { ...heard, kind: 'interrupt' });
    await publishMemory(project);
  };

  const looking = setInterval(() => {
    look().catch((error: unknown) => {
      clearInterval(looking);
      onFault(error);
    });
  }, LOOK_MS).unref();
  return (event) => {
    heard = event;
  };
}
