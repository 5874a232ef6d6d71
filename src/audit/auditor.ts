import type { Sandbox } from '../hosts/codex/sandbox.ts';
import type { Project } from '../run/project.ts';

/** Where and how an audit's commands run. */
export interface Site {
  project: Project;
  sandbox: Sandbox;
  /** The folder that takes the logs. */
  logs: string;
  /** The root's turn; null outside a session. */
  turn: string | null;
}
