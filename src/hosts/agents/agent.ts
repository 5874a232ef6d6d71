// What the kit must know of a program to give it a role under `run`.
import type { Workplace } from '../claude/confinement.ts';
import type { ModelChoice } from '../codex/exec-roles.ts';
import type { ROLE } from '../layout.ts';
import type { AgentRole, ModelFailure } from '../model-failure.ts';

/** One role's work, from its first prompt to its last message. */
export interface Job extends ModelChoice {
  role: AgentRole;
  place: Workplace;
  cwd: string;
  /** New, and the agent's to write. It goes when the job ends. */
  state: string;
  /** For files that the agent may only read. */
  folder: string;
}

export interface Command {
  argv: string[];
  env?: Record<string, string>;
}

/** What an agent's output has told so far. */
export interface Report {
  /** Set if the conversation can be taken up again. */
  session?: string;
  model?: string;
  lastMessage?: string;
  /** Uncached input plus output, for the whole job. */
  tokens: number;
  failure?: ModelFailure;
}

export interface Said {
  exitCode?: number;
  stdout: string;
  stderr: string;
}

export interface Agent {
  /** Its own sandbox confines its commands. Any other agent runs whole in the kit's, with the network for its model. */
  confinesItself?: boolean;
  /** The efforts that it takes, if not all of Codex's. */
  efforts?: string[];
  /** The model that the project's file for a role names. */
  roleChoice?(root: string, role: keyof typeof ROLE): ModelChoice;
  /** Throws an InputError unless it could start. It asks no model. `ask` runs a command as the job's would be run. */
  check(job: Job, ask: (command: Command, input?: string) => Promise<Said>): Promise<void>;
  /** Fills the state folder, before any agent could have put a link there. */
  furnish?(job: Job): void;
  /** The prompt is on standard input too. */
  command(job: Job, prompt: string, session?: string): Command;
  /** Gives a function that takes a job's new lines of output. Without it, all the output is the last message. */
  reader?(): (report: Report, lines: string[]) => Report;
  /** For an agent that tells of a failed request only on standard error. */
  failureIn?(stderr: string): ModelFailure | undefined;
}
