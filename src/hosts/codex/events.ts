import * as z from 'zod/mini';
import { InputError } from '../../system/errors.ts';
import { ROLE } from '../layout.ts';
import { type AgentCall, protocolOf, TOOLS } from './tools.ts';

export type Role = 'executor' | 'reviewer' | 'explorer' | 'other';

export interface Origin {
  /** Codex's name for the event, which the answer must repeat. */
  hook: string;
  /** The root thread's id, also inside a subagent. */
  session: string;
  turn: string;
  /** The subagent that the event comes from; null at the root. */
  agent: string | null;
  transcript: string | null;
}

type Occasion =
  | { kind: 'session-start'; compacted: boolean }
  | { kind: 'prompt'; text: string }
  | { kind: 'spawn'; role: Role; call: AgentCall }
  | { kind: 'wait'; call: AgentCall }
  // Under v1 an agent that has finished keeps one of a few places, until the model closes it.
  | { kind: 'waited'; leftOpen: string[] }
  | { kind: 'message'; target: string }
  | { kind: 'goal-complete' }
  | { kind: 'agent-start'; role: Role }
  | { kind: 'agent-stop'; role: Role; message: string; ownTranscript: string | null }
  | { kind: 'stop' }
  | { kind: 'interrupt' }
  | { kind: 'session-end' }
  | { kind: 'other' };

/** A loop event, in the kit's terms. */
export type HookEvent = Origin & Occasion;
export type EventOf<Kind extends HookEvent['kind']> = Extract<HookEvent, { kind: Kind }>;

const text = z.nullish(z.string());
const Payload = z.object({
  hook_event_name: z.string(),
  session_id: z.string().check(z.regex(/^[\w-]+$/)),
  turn_id: text,
  agent_id: text,
  agent_type: text,
  transcript_path: text,
  agent_transcript_path: text,
  source: text,
  prompt: text,
  last_assistant_message: text,
  tool_name: text,
  tool_input: z.optional(z.unknown()),
});
type Payload = z.infer<typeof Payload>;

export function parseEvent(json: string): HookEvent {
  let payload: Payload;
  try {
    payload = Payload.parse(JSON.parse(json));
  } catch {
    throw new InputError("the hook's input is not a Codex event");
  }
  return {
    hook: payload.hook_event_name,
    session: payload.session_id,
    turn: payload.turn_id ?? '',
    agent: payload.agent_id ?? null,
    transcript: payload.transcript_path ?? null,
    ...occasion(payload),
  };
}

export const isSessionStart = (json: string): boolean => /"hook_event_name":\s*"SessionStart"/.test(json);

export function roleOf(type: unknown): Role {
  if (type === ROLE.executor || type === ROLE.retry) return 'executor';
  if (type === ROLE.reviewer) return 'reviewer';
  return type === 'explorer' ? 'explorer' : 'other';
}

function occasion(payload: Payload): Occasion {
  const tool = payload.tool_name ?? '';
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { kind: 'session-start', compacted: payload.source === 'compact' };
    case 'UserPromptSubmit':
      return { kind: 'prompt', text: payload.prompt ?? '' };
    case 'PreToolUse':
      return toolCall(tool, { ...(payload.tool_input as object) });
    case 'PostToolUse':
      return TOOLS.wait.test(tool)
        ? { kind: 'waited', leftOpen: leftOpen(tool, { ...(payload.tool_input as object) }) }
        : { kind: 'other' };
    case 'SubagentStart':
      return { kind: 'agent-start', role: roleOf(payload.agent_type) };
    case 'SubagentStop':
      return {
        kind: 'agent-stop',
        role: roleOf(payload.agent_type),
        message: payload.last_assistant_message ?? '',
        ownTranscript: payload.agent_transcript_path ?? null,
      };
    case 'Stop':
      return { kind: 'stop' };
    case 'Interrupt':
      return { kind: 'interrupt' };
    case 'SessionEnd':
      return { kind: 'session-end' };
    default:
      return { kind: 'other' };
  }
}

const leftOpen = (tool: string, input: Record<string, unknown>): string[] =>
  protocolOf(tool, input) === 'v1' && Array.isArray(input.targets) ? input.targets.map(String) : [];

function toolCall(tool: string, input: Record<string, unknown>): Occasion {
  const call: AgentCall = { protocol: protocolOf(tool, input), input };
  if (TOOLS.spawn.test(tool)) return { kind: 'spawn', role: roleOf(input.agent_type), call };
  if (TOOLS.wait.test(tool)) return { kind: 'wait', call };
  if (TOOLS.message.test(tool))
    return { kind: 'message', target: String(input.target ?? input.id).replace(/.*\//, '') };
  return { kind: TOOLS.goal.test(tool) && input.status === 'complete' ? 'goal-complete' : 'other' };
}
