import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runnerFolder } from '../loop/session/runner-mode.ts';
import type { Project } from '../run/project.ts';
import type { Run } from '../run/state.ts';
import { ifPresent, writeAtomic } from '../system/files.ts';

/** A task or a follow-up that no journal holds yet. It is kept on disk, so that no failure of a manager loses it. */
export interface Message {
  text: string;
  /** Whether they are for a run of their own, or for the latest. */
  opensRun: boolean;
  /** The latest run when they were said, and how many follow-ups it had. */
  after: { run: string | null; followUps: number };
}

export const markOf = (run: Run | null): Message['after'] => ({
  run: run?.id ?? null,
  followUps: run?.followUps.length ?? 0,
});

/** A message stops waiting once the journal has anything newer from the user: this one, or a later one sent in Codex. */
export function stillWaiting(words: Message | undefined, run: Run | null): Message | undefined {
  const now = markOf(run);
  return words?.after.run === now.run && words.after.followUps === now.followUps ? words : undefined;
}

const fileOf = (project: Project): string => join(runnerFolder(project), 'words.json');

export function waitingMessage(project: Project): Message | undefined {
  const kept = ifPresent<Message>(() => JSON.parse(readFileSync(fileOf(project), 'utf8')));
  return stillWaiting(kept, project.store.latest());
}

export function keepMessage(project: Project, words: Message | undefined): void {
  if (words) writeAtomic(fileOf(project), JSON.stringify(words), { flush: true });
  else rmSync(fileOf(project), { force: true });
}
