import { join, relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Auditor } from '../../audit/auditor.ts';
import { hostProcess } from '../../hosts/codex/binary.ts';
import type { Origin } from '../../hosts/codex/events.ts';
import { sessionSandbox } from '../../hosts/codex/sandbox.ts';
import type { Turn } from '../../run/journal/events.ts';
import { networkAllowed, type Project, repoPath } from '../../run/project.ts';
import { isUnfinished, type Run } from '../../run/state.ts';

export function unfinishedRun(project: Project): Run | null {
  const run = project.store.latest();
  return isUnfinished(run) ? run : null;
}

export function turnOf(project: Project, { session, turn }: Origin): Turn {
  return { session, id: turn, dir: repoPath(project.repo, project.cwd), host: hostProcess() };
}

/** Where a run's commands go: into the sandbox of the session that `transcript` belongs to. */
export function auditorOf(project: Project, runId: string, transcript: string | null, turn: string): Auditor {
  const sandbox = sessionSandbox(transcript, project.cwd, networkAllowed(project));
  return { project, sandbox, logs: project.store.logs(runId), turn };
}

/** The run's logs, as a path that an agent in this session can open. */
export function logsPath(project: Project, run: Run): string {
  return relative(project.cwd, project.store.logs(run.id)).split(sep).join('/');
}

export function sessionFolder(project: Project, turn: Turn): string {
  return join(project.repo.root, turn.dir);
}

const START_PATIENCE_MS = 8000;

/**
 * The run, once a contract sealed in this turn has had time to start its round. The root's next hook races
 * SubagentStart, and nothing at all is heard of a spawn that Codex rejected.
 */
export async function afterPendingStart(project: Project, origin: Origin): Promise<Run | null> {
  const giveUp = Date.now() + START_PATIENCE_MS;
  for (;;) {
    const run = unfinishedRun(project);
    if (run?.sealed?.turn.id !== origin.turn || Date.now() > giveUp) return run;
    await sleep(25);
  }
}
