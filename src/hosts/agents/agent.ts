// What the kit must know of a program to give it a role under `run`.
import type { ProcessId } from '../../system/liveness.ts';
import type { Workplace } from '../claude/confinement.ts';
import type { HostName, ROLE } from '../layout.ts';
import type { AgentRole, ModelFailure } from '../model-failure.ts';
import type { Reach } from '../sandbox.ts';
import type { Identity } from './identity.ts';

export interface ModelChoice {
  model?: string;
  effort?: string;
}

export type RoleFile = keyof typeof ROLE;

/** `top` is the repository's root. */
export type Place = Workplace & { top: string };

/** One role's work, from its first prompt to its last message. */
export interface Job extends ModelChoice {
  role: AgentRole;
  /** The manager has none. */
  roleFile?: RoleFile;
  place: Place;
  cwd: string;
  /** New, and the agent's to write. It goes when the job ends. */
  state: string;
  /** For files that the agent may only read. */
  folder: string;
  /** The user has told the agent's program to trust the project and the kit's hooks. */
  trusted: boolean;
  /** What an agent that does not confine itself may reach. */
  reach: Reach;
  /** No sandbox starts on this machine, and the user has said that none is needed. */
  unconfined?: boolean;
  /** Absent while the agent is only being checked. */
  identity?: Identity;
}

export interface AgentCommand {
  argv: string[];
  env?: Record<string, string>;
}

/** What an agent's output has told so far. */
export interface AgentOutput {
  /** Set if the conversation can be taken up again. */
  session?: string;
  transcript?: string;
  model?: string;
  lastMessage?: string;
  /** Uncached input plus output, for the whole job. */
  tokens: number;
  failure?: ModelFailure;
}

/** `crash`: why the program ended badly, if no model request was the cause. */
export type Outcome = AgentOutput & { crash?: string };

export interface ProcessResult {
  exitCode?: number;
  stdout: string;
  stderr: string;
}

export interface Agent {
  /** Its own sandbox confines its commands. Any other agent runs whole in the kit's, and reaches its provider alone. */
  confinesItself?: boolean;
  /** Whether it gets the resident server's tools. `trusted` is as in a job. */
  hasTools?(trusted: boolean): boolean;
  /** The efforts that it takes, if not all of Codex's. */
  efforts?: string[];
  /** The host whose hook entries give it the ledger and the checks on edit, if it would load any in this project. */
  hooksOf?(root: string): HostName | undefined;
  /** What the user's settings open to its commands in a trusted project. The checks of its work get the same. */
  reach?(cwd: string): Reach;
  /** The model that the project's file for a role names. */
  roleChoice?(place: Place, role: RoleFile): ModelChoice;
  /**
   * Throws an InputError unless it could start. It asks no model. `ask` runs a command as the job's would be run. Gives
   * its provider's hosts, if the kit is to confine it. No file of the project's may have a say in those.
   */
  check(job: Job, ask: (command: AgentCommand, input?: string) => Promise<ProcessResult>): Promise<string[]>;
  /** Fills the state folder, before any agent could have put a link there. */
  prepare?(job: Job): void;
  /** The prompt is on standard input too. */
  command(job: Job, prompt: string, session?: string): AgentCommand;
  /** Gives a function that takes a job's new lines of output. Without it, all the output is the last message. */
  reader?(): (report: AgentOutput, lines: string[]) => AgentOutput;
  /** For an agent that tells of a failed request only on standard error. */
  failureIn?(stderr: string): ModelFailure | undefined;
}

/** An agent that is answering one prompt. */
export interface Started {
  /** The process that lives for as long as any of the agent does, if it has a process. */
  supervisor?: ProcessId;
  stop(): void;
  ended: Promise<Outcome>;
}

/** An agent with a job, as `run` sees it. */
export interface AgentSession {
  /** Whether a further prompt goes on with the same conversation. */
  readonly remembers: boolean;
  /** Its transcript, if it is one that the project's host can read. */
  readonly transcript?: string;
  start(prompt: string): Started;
  progress(): AgentOutput;
  close(): void;
}
