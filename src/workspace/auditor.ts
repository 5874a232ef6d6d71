import type { Sandbox } from '../hosts/sandbox.ts';
import type { Command } from '../journal/results.ts';
import type { Project } from '../project/project.ts';

/** What the auditor works with: where its commands run, and where their logs go. */
export interface Auditor {
  project: Project;
  sandbox: Sandbox;
  /** The folder that takes the logs. */
  logs: string;
  /** The root's turn; null outside a session. */
  turn: string | null;
  /** Whether what commands leave in $LH_ARTIFACTS is kept. Only an audit's own runs of the audited files are evidence. */
  keepsArtifacts?: boolean;
  /** It runs for the `check` tool, while the executor is at work. */
  isEarly?: boolean;
  /** The policy's `build`, which makes a copy's outputs. */
  build?: Command;
  /** Once aborted, the running command is ended, and it and every later one throw. */
  halted?: AbortSignal;
}
