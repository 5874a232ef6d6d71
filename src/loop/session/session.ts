import { checksReach } from '../../config/lh-toml.ts';
import { repoPath } from '../../git/repo-path.ts';
import type { Origin } from '../../hosts/events.ts';
import type { Host, HostSession } from '../../hosts/host.ts';
import type { Reach, Sandbox } from '../../hosts/sandbox.ts';
import type { Turn } from '../../journal/events.ts';
import type { Run } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import type { Auditor } from '../../workspace/auditor.ts';

/** All that the loop needs to know of the host's session in which the manager works. */
export interface Session extends Omit<HostSession, 'process' | 'sandbox'> {
  project: Project;
  turn: Turn;
  /** Whether this manager is one of `run`'s, which has a fresh one for each round. */
  unattended: boolean;
  /** Confines a command as the session's own are confined. It reaches what checks may, unless `only` says otherwise. */
  sandbox(only?: Reach): Sandbox;
  /** Ends its commands, where no host would kill the process that runs them. */
  halted?: AbortSignal;
}

export function sessionOf(project: Project, host: Host, origin: Origin): Session {
  const { process, sandbox, ...session } = host.session(project, origin);
  const dir = repoPath(project.repo, project.cwd);
  return {
    ...session,
    project,
    turn: { session: origin.session, id: origin.turn, dir, host: process, agent: host.name },
    unattended: false,
    sandbox: (only) => sandbox(only ?? checksReach(project.root)),
  };
}

/** `turn` is the manager's, within which an earlier result on the same tree may be used again. */
export function auditorOf(session: Session, run: Run, turn = session.turn): Auditor {
  const { project, halted } = session;
  return { project, sandbox: session.sandbox(), logs: project.store.logs(run.id), turn: turn.id, halted };
}
