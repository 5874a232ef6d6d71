import { hostProcess } from '../../hosts/codex/binary.ts';
import type { Origin } from '../../hosts/codex/events.ts';
import { sessionMayRead } from '../../hosts/codex/read-access.ts';
import { sessionSandbox } from '../../hosts/codex/sandbox.ts';
import { activeGoal, timeOfId } from '../../hosts/codex/transcript.ts';
import { sessionMayWrite } from '../../hosts/codex/writable.ts';
import { networkAllowed, type Project, repoPath } from '../../run/project.ts';
import { runnerMode } from './runner-mode.ts';
import type { Session } from './session.ts';

/** The Codex session that an event comes from. */
export function sessionOf(project: Project, { session, turn, transcript }: Omit<Origin, 'hook'>): Session {
  const unattended = runnerMode() !== undefined;
  const dir = repoPath(project.repo, project.cwd);
  return {
    project,
    turn: { session, id: turn, dir, host: hostProcess(), ...(unattended && { unattended }) },
    unattended,
    sandbox: () => sessionSandbox(transcript, project.cwd, networkAllowed(project)),
    mayWrite: () => sessionMayWrite(transcript, project.cwd),
    mayRead: (path) => sessionMayRead(transcript, path),
    began: timeOfId(session) || 0,
    objective: () => (transcript ? activeGoal(transcript) : undefined),
  };
}
