import type { Answer } from '../../hosts/answer.ts';
import type { AgentCall, FreshSpawn, Origin, Screenshot } from '../../hosts/events.ts';
import type { HostName, ROLE } from '../../hosts/layout.ts';
import type { Project } from '../../journal/project.ts';
import { CLAUDE } from './claude.ts';
import { CODEX } from './codex.ts';
import type { Session } from './session.ts';

/** Where the hosts differ for a hook that starts or ends a round. */
export interface HookHost {
  session(project: Project, origin: Origin): Session;
  /** How an agent could get out of the sandbox or at the record, and the mend. No round starts while there is a way. */
  exposure(project: Project, origin: Origin): string | undefined;
  /** Follows work in which an agent's code ran. */
  sweepAfter(project: Project, work: Promise<Answer>): Promise<Answer>;
  freshSpawn(call: AgentCall, role: keyof typeof ROLE): FreshSpawn;
  screenshotsIn(transcript: string): AsyncIterable<Screenshot>;
  /** Whether the session's commands can reach a registry. Undefined where they can write the user's caches anyway. */
  reachesOut(project: Project, transcript: string | null): boolean | undefined;
}

export const hostOf = ({ host }: { host: HostName }): HookHost => (host === 'claude' ? CLAUDE : CODEX);

export const sessionOf = (project: Project, origin: Origin): Session => hostOf(origin).session(project, origin);
