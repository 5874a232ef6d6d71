// All that the kit asks of a host. Each host's folder has one `host.ts` that answers, and nothing outside this folder
// needs to know which it is talking to.

import type { ProcessId } from '../system/liveness.ts';
import type {
  AgentCall,
  FreshSpawn,
  HookEvent,
  Origin,
  OwnToolCall,
  Screenshot,
  ToolCall,
  ToolEvent,
} from './events.ts';
import type { HostName, ROLE } from './layout.ts';
import type { Reach, Sandbox } from './sandbox.ts';
import type { Transcripts } from './transcripts.ts';

/** Where a session runs. A `Project` is one. */
export interface Place {
  /** The folder that the kit is installed in. */
  root: string;
  cwd: string;
  repo: { root: string; commonDir: string };
}

/** What a host knows of one of its sessions. */
export interface HostSession {
  /** The host's own process, where that can be known. */
  process: ProcessId | null;
  /** When the session began, in milliseconds since the epoch. */
  began: number;
  /** Confines a command as the session's own are confined. */
  sandbox(reach: Reach): Sandbox;
  /** Tells whether the session's agents may write a file. */
  mayWrite(): (path: string) => boolean;
  /** The same for reading. It takes a real path. */
  mayRead(path: string): boolean;
  /** The goal that the host pursues by itself, in turns that no message began. */
  objective(): string | undefined;
}

/** Turns true once the transcript shows that the model got a command's output whole. */
export interface Delivered {
  delivered: boolean;
}

export interface CommandEnd {
  exitCode: number;
  /** All that the command printed. A hook may get less: a cut, or the part since the last poll. */
  output: string;
}

/** What one thread's model has been shown, as its transcript proves. */
export interface Conversation {
  /** Goes up whenever the model gets a result. */
  request: number;
  /** The files that the thread may read, once that is known. */
  access?: { allows(path: string): boolean };
  /** Reads what is new. False if the model may since have lost some of what it had. */
  catchUp(): boolean;
  /** Whether the call's output goes to the model alone, and to no script that computes with it. */
  printsOnly(call: ToolCall): boolean;
  receiptFor(call: ToolCall): Delivered | undefined;
  takeEnd(call: ToolCall): CommandEnd | undefined;
}

export interface Host {
  name: HostName;
  /** Confines a command outside any session, with the restrictions that the user has set for this host. */
  sandbox(root: string, cwd: string, reach: Reach): Sandbox;

  /** The setting by which the user has turned this host's sandbox off, if they have. */
  fullAccess?(cwd: string): string | undefined;

  // Its hooks' input and output.
  parseEvent(json: string): HookEvent;
  parseToolEvent(fields: Record<string, unknown>, thread: unknown): ToolEvent | OwnToolCall;
  /** The reason for sending an agent back, in signs that reach the model as they are. */
  spellReason?(reason: string): string;
  /** The spawn rewritten so that the child has the kit's role and none of its parent's history. */
  freshSpawn(call: AgentCall, role: keyof typeof ROLE): FreshSpawn;
  /** The wait rewritten to last `ms`, on a host that has waits. */
  waitFor?(call: AgentCall, ms: number, cwd: string): Record<string, unknown>;
  /** Whether it starts a resident server for each thread, and not one for all. */
  hasServerPerThread: boolean;
  /** The command that gives its hooks a new environment, on a host that runs them in a daemon. */
  restartDaemon?: string;

  // Its sessions.
  session(place: Place, origin: Pick<Origin, 'session' | 'transcript'>): HostSession;
  isPlanning(origin: Origin): boolean;
  /** Why it would not show the manager the first `bytes` of AGENTS.md. */
  whyHidden(place: Place, bytes: number): string | undefined;
  /** Whether the session's commands can reach a registry. Undefined where they can write the user's caches anyway. */
  reachesOut(place: Place, transcript: string | null): boolean | undefined;
  transcripts: Transcripts;
  conversation?(transcript: string): Conversation;
  screenshotsIn(transcript: string): AsyncIterable<Screenshot>;

  // Its sandbox's limits.
  /** How an agent could get out of the sandbox or at the record, and the fix. No round starts while there is a way. */
  exposure(place: Place, origin: Origin): string | undefined;
  /** Moves a program out of the way that an agent has put where the host would run it, on a host where one can. */
  setAsidePlanted?(): { program: string; movedTo: string } | undefined;
  /** Whether no command runs outside the sandbox, on a host that asks the user about some all the same. */
  confinesAllCommands?(place: Place): boolean;
}
