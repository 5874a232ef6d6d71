import { sessionDropped, unguarded } from '../../hosts/claude/confinement.ts';
import { freshSpawn } from '../../hosts/claude/events.ts';
import { claudeAccess, claudeSandbox, enterTemporaryFolder } from '../../hosts/claude/sandbox.ts';
import { screenshotsIn } from '../../hosts/claude/screenshots.ts';
import { type Layer, listed, readLayers } from '../../hosts/claude/settings.ts';
import { rootTranscript, sandboxOf, startOf } from '../../hosts/claude/transcript.ts';
import { networkAllowed, repoPath } from '../../journal/project.ts';
import { confiner } from '../../system/confine.ts';
import { InputError } from '../../system/errors.ts';
import { identify } from '../../system/liveness.ts';
import { onPath, usersFolders } from '../../system/search-path.ts';
import type { HookHost } from './host.ts';

const CONSENT =
  'Run `npx lh-codex-kit init --host claude --sandbox` in the shell that starts Claude Code, then start it again.';

export const CLAUDE: HookHost = {
  session(project, { session, turn, transcript }) {
    const { root, cwd } = project;
    const own = transcript && rootTranscript(transcript);
    const hidden = () => (own && sandboxOf(own)) || [];
    return {
      project,
      turn: { session, id: turn, dir: repoPath(project.repo, cwd), host: identify(process.ppid), agent: 'claude' },
      unattended: false,
      sandbox: () => claudeSandbox(root, cwd, { network: networkAllowed(project) }, hidden()),
      mayWrite: () => claudeAccess(root, cwd, hidden()).mayWrite,
      mayRead: (path) => claudeAccess(root, cwd, hidden()).mayRead(path),
      began: (own && startOf(own)) || 0,
      objective: () => undefined,
    };
  },
  exposure({ root, repo }, { transcript }) {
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
    if (!sessionDropped(layers) && (transcript === null || sandboxOf(transcript) !== null)) return undefined;
    return "This session runs without the sandbox that the project's settings ask for. Run `npx lh-codex-kit doctor`, then start Claude Code again with no flag that turns it off.";
  },
  reachesOut({ root }) {
    enterTemporaryFolder();
    return listed(readLayers(root), 'sandbox.network.allowedDomains').length > 0;
  },
  // No round starts while an agent could write a folder of the PATH.
  sweepAfter: (_, work) => work,
  freshSpawn,
  screenshotsIn,
};
