import { hostProcess } from '../../hosts/codex/binary.ts';
import { tableOf } from '../../hosts/codex/config-files.ts';
import { sessionMayRead } from '../../hosts/codex/read-access.ts';
import { sessionSandbox } from '../../hosts/codex/sandbox.ts';
import { screenshotsIn } from '../../hosts/codex/screenshots.ts';
import { loopbackProfile } from '../../hosts/codex/session-loopback.ts';
import { freshSpawn } from '../../hosts/codex/tools.ts';
import { activeGoal, latestTurn, timeOfId } from '../../hosts/codex/transcript.ts';
import { sessionMayWrite } from '../../hosts/codex/writable.ts';
import { networkAllowed, repoPath } from '../../journal/project.ts';
import type { HookHost } from './host.ts';
import { exposure, sweepAfter } from './planted.ts';
import { runnerMode } from './runner-mode.ts';

export const CODEX: HookHost = {
  session(project, { session, turn, transcript }) {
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
  },
  reachesOut(project, transcript) {
    const permissions = transcript === null ? undefined : latestTurn(transcript)?.permissions;
    if (permissions && permissions.type !== 'managed') return undefined;
    const loopback = loopbackProfile(project.cwd);
    return permissions?.network === 'enabled' && (!loopback || 'domains' in tableOf(loopback.network));
  },
  exposure,
  sweepAfter,
  freshSpawn,
  screenshotsIn,
};
