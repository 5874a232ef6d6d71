import { hostProcess } from '../../hosts/codex/binary.ts';
import type { Origin } from '../../hosts/codex/events.ts';
import { sessionSandbox } from '../../hosts/codex/sandbox.ts';
import { activeGoal } from '../../hosts/codex/transcript.ts';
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
    objective: () => (transcript ? activeGoal(transcript) : undefined),
  };
}
