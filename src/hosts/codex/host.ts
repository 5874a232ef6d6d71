import { tableOf } from '../../system/table.ts';
import type { Host } from '../host.ts';
import { sessionMayRead, sessionMayWrite } from './access.ts';
import { hostProcess } from './binary.ts';
import { CodexConversation } from './conversation.ts';
import { parseEvent } from './events.ts';
import { exposure, setAsidePlanted } from './exposure.ts';
import { settingsOnDisk, whyHidden } from './instructions.ts';
import { sessionSandbox, workspaceSandbox } from './sandbox.ts';
import { screenshotsIn } from './screenshots.ts';
import { loopbackProfile } from './session-loopback.ts';
import { FULL_ACCESS, hasFullAccess } from './settings.ts';
import { parseToolEvent } from './tool-events.ts';
import { freshSpawn, waitFor } from './tools.ts';
import * as transcripts from './transcript.ts';

const LOOKALIKES: Record<string, string> = { '<': '‹', '>': '›', '&': '＆' };

export const CODEX: Host = {
  name: 'codex',
  sandbox: (_root, cwd, reach) => workspaceSandbox(cwd, reach),

  fullAccess: (cwd) => (hasFullAccess(cwd) ? FULL_ACCESS : undefined),
  parseEvent,
  parseToolEvent,
  // Codex puts the reason inside XML, so the model would be shown `&gt;`.
  spellReason: (reason) => reason.replace(/[<>&]/g, (sign) => LOOKALIKES[sign] as string),
  freshSpawn,
  waitFor,
  hasServerPerThread: true,
  restartDaemon: 'codex app-server daemon restart',

  session: ({ cwd }, { session, transcript }) => ({
    process: hostProcess(),
    began: transcripts.timeOfId(session) || 0,
    sandbox: (reach) => sessionSandbox(transcript, cwd, reach),
    mayWrite: () => sessionMayWrite(transcript, cwd),
    mayRead: (path) => sessionMayRead(transcript, path),
    objective: () => (transcript ? transcripts.activeGoal(transcript) : undefined),
  }),
  isPlanning: ({ transcript }) => transcript !== null && transcripts.latestTurn(transcript)?.planning === true,
  whyHidden: ({ repo, root, cwd }, bytes) => whyHidden(repo.root, root, bytes, settingsOnDisk(repo.root, cwd)),
  reachesOut({ cwd }, transcript) {
    const permissions = transcript === null ? undefined : transcripts.latestTurn(transcript)?.permissions;
    if (permissions && permissions.type !== 'managed') return undefined;
    const loopback = loopbackProfile(cwd);
    return permissions?.network === 'enabled' && (!loopback || 'domains' in tableOf(loopback.network));
  },
  transcripts,
  conversation: (transcript) => new CodexConversation(transcript),
  screenshotsIn,

  exposure,
  setAsidePlanted,
};
