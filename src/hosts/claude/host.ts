import { confiner } from '../../system/confine.ts';
import { InputError } from '../../system/errors.ts';
import { identify } from '../../system/liveness.ts';
import { onPath, usersFolders } from '../../system/search-path.ts';
import { advice } from '../../system/self.ts';
import type { Origin } from '../events.ts';
import type { Host, Place } from '../host.ts';
import { confinesAllCommands, sessionDropped, unguarded } from './confinement.ts';
import { freshSpawn, parseEvent } from './events.ts';
import { whyHidden } from './instructions.ts';
import { claudeAccess, claudeSandbox, enterTemporaryFolder } from './sandbox.ts';
import { screenshotsIn } from './screenshots.ts';
import { type Layer, listed, readLayers } from './settings.ts';
import { parseToolEvent } from './tool-events.ts';
import * as transcripts from './transcript.ts';

const CONSENT = `Run ${advice('init --host claude --sandbox')} in the shell that starts Claude Code, then start it again.`;

function exposure({ root, repo }: Place, { transcript }: Origin): string | undefined {
  const { program, install } = confiner();
  if (!onPath(program)) return `Checks are confined with ${program}, which is not on the PATH. ${install}`;
  let layers: Layer[];
  try {
    layers = readLayers(root);
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
  const open = unguarded({ root, commonDir: repo.commonDir }, usersFolders(), layers);
  if (open) return `${open} ${CONSENT}`;
  if (!sessionDropped(layers) && (transcript === null || transcripts.sandboxOf(transcript) !== null)) return undefined;
  return `This session runs without the sandbox that the project's settings ask for. Run ${advice('doctor')}, then start Claude Code again with no flag that turns it off.`;
}

export const CLAUDE: Host = {
  name: 'claude',
  sandbox: claudeSandbox,

  parseEvent,
  parseToolEvent,
  freshSpawn,
  hasServerPerThread: false,

  session({ root, cwd }, { transcript }) {
    const own = transcript && transcripts.rootTranscript(transcript);
    const hidden = () => (own && transcripts.sandboxOf(own)) || [];
    return {
      process: identify(process.ppid),
      began: (own && transcripts.startOf(own)) || 0,
      sandbox: (reach) => claudeSandbox(root, cwd, reach, hidden()),
      mayWrite: () => claudeAccess(root, cwd, hidden()).mayWrite,
      mayRead: (path) => claudeAccess(root, cwd, hidden()).mayRead(path),
      objective: () => undefined,
    };
  },
  isPlanning: ({ planning }) => planning === true,
  whyHidden: ({ root }) => whyHidden(root),
  reachesOut({ root }) {
    enterTemporaryFolder();
    return listed(readLayers(root), 'sandbox.network.allowedDomains').length > 0;
  },
  transcripts,
  screenshotsIn,

  // Nothing can be planted, since no round starts while an agent could write a folder of the PATH.
  exposure,
  confinesAllCommands: ({ root, repo }) => confinesAllCommands({ root, commonDir: repo.commonDir }, usersFolders()),
};
