import type { Auditor } from '../../audit/auditor.ts';
import type { Sandbox } from '../../hosts/sandbox.ts';
import type { Turn } from '../../journal/events.ts';
import type { Project } from '../../journal/project.ts';
import type { Run } from '../../journal/state.ts';

/** All that the loop needs to know of the host's session in which the manager works. */
export interface Session {
  project: Project;
  turn: Turn;
  /** Whether this manager is one of `run`'s, which has a fresh one for each round. */
  unattended: boolean;
  /** Confines a command as the session's own are confined. */
  sandbox(): Sandbox;
  /** Tells whether the session's agents may write a file. */
  mayWrite(): (path: string) => boolean;
  /** The same for reading. It takes a real path. */
  mayRead(path: string): boolean;
  /** When the session began, in milliseconds since the epoch. */
  began: number;
  /** The goal that the host pursues by itself, in turns that no message began. */
  objective(): string | undefined;
  /** Ends its commands, where no host would kill the process that runs them. */
  halted?: AbortSignal;
}

/** `turn` is the manager's, within which an earlier result on the same tree may be used again. */
export function auditorOf(session: Session, run: Run, turn = session.turn): Auditor {
  const { project, halted } = session;
  return { project, sandbox: session.sandbox(), logs: project.store.logs(run.id), turn: turn.id, halted };
}
