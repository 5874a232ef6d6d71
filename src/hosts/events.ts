// What a host tells the hooks, in the kit's terms.

import { randomBytes } from 'node:crypto';
import { InputError } from '../system/errors.ts';
import { type HostName, ROLE } from './layout.ts';
import { agentTitle } from './worker.ts';

export type Role = 'executor' | 'reviewer' | 'explorer' | 'other';

export interface Origin {
  /** The host's name for the event, which the answer must repeat. */
  hook: string;
  /** The root thread's id, also inside a subagent. */
  session: string;
  turn: string;
  /** The subagent that the event comes from; null at the root. */
  agent: string | null;
  /** That of the thread which the event comes from. */
  transcript: string | null;
  model?: string;
  /** Whether the session is in plan mode, where the event tells. */
  planning?: boolean;
}

/** A call of a subagent tool, as the model made it. */
export interface AgentCall {
  /** Which of Codex's protocols it speaks. */
  protocol?: 'v1' | 'v2';
  input: Record<string, unknown>;
}

export interface FreshSpawn {
  /** The task name that later calls may use for this agent. */
  name: string;
  input: Record<string, unknown>;
}

export type Occasion =
  | { kind: 'session-start'; compacted: boolean }
  // A subagent's brief went with its compaction, and the answer can give it back.
  | { kind: 'agent-compacted' }
  | { kind: 'prompt'; text: string }
  | { kind: 'spawn'; role: Role; call: AgentCall }
  | { kind: 'wait'; call: AgentCall }
  // Under v1 an agent that has finished keeps one of a few places, until the model closes it.
  | { kind: 'waited'; leftOpen: string[] }
  // Claude Code has no wait. Its spawn returns when the agent has ended, or has been sent to the background.
  | { kind: 'returned'; role: Role; inBackground: boolean }
  // A subagent in the background has ended, and the host begins a turn to say so.
  | { kind: 'woken' }
  | { kind: 'message'; target: string }
  | { kind: 'goal-complete' }
  | { kind: 'agent-start'; role: Role }
  | { kind: 'agent-stop'; role: Role; message: string; ownTranscript: string | null }
  // `background`: subagents at work, whose end will begin a new turn.
  | { kind: 'stop'; background?: string[] }
  | { kind: 'interrupt' }
  | { kind: 'session-end' }
  | { kind: 'other' };

/** A loop event, in the kit's terms. */
export type HookEvent = Origin & Occasion;
export type EventOf<Kind extends HookEvent['kind']> = Extract<HookEvent, { kind: Kind }>;

interface Call {
  kind: 'before-tool' | 'after-tool';
  tool: 'shell' | 'patch';
  id: string;
  /** The host may stop to ask the user about it, although its sandbox would confine it. */
  mayAsk?: boolean;
  /** The shell command, or the patch. */
  command: string;
  /** Where it runs. */
  cwd: string;
  /** The absolute paths that a patch names. */
  paths: string[];
  /** Those of them whose whole text it gives. */
  added: string[];
  /** What it printed, perhaps cut short; empty before it runs. */
  output: string;
  /** The two ends of `output`, if the host has cut out its middle. */
  cutOutput?: [head: string, tail: string];
}

export type ToolCall = Origin & Call;

/** An event that reaches the resident server. `lostBrief`: no other event will let a subagent be briefed again. */
export type ToolEvent = ToolCall | (Origin & { kind: 'compacted'; lostBrief?: true });

/** The host would ask the user before it calls one of the kit's own tools. */
export type OwnToolCall = Origin & { kind: 'own-tool' };

/** An image that an MCP tool gave an agent. */
export interface Screenshot {
  tool: string;
  /** Absent if the host kept no whole copy. */
  image?: { mimeType: string; base64: string };
}

export function parsePayload<T>(host: HostName, shape: { parse(value: unknown): T }, json: string): T {
  try {
    return shape.parse(JSON.parse(json));
  } catch {
    throw new InputError(`the hook's input is not a ${agentTitle(host)} event`);
  }
}

export const newTaskName = (role: keyof typeof ROLE): string =>
  `${role === 'reviewer' ? 'review' : 'round'}_${randomBytes(3).toString('hex')}`;

export function roleOf(type: unknown): Role {
  if (type === ROLE.executor || type === ROLE.retry) return 'executor';
  if (type === ROLE.reviewer) return 'reviewer';
  return type === 'explorer' || type === 'Explore' ? 'explorer' : 'other';
}

export const isSessionStart = (json: string): boolean => /"hook_event_name":\s*"SessionStart"/.test(json);

export const HOST_VARIABLE = 'LH_HOST';

/** Whose hook this process is. Claude Code's entries say so. It is not passed on, since a check may start a host too. */
export function takeHost(): HostName {
  const host = process.env[HOST_VARIABLE] === 'claude' ? 'claude' : 'codex';
  delete process.env[HOST_VARIABLE];
  return host;
}
