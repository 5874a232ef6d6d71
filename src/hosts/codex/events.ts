import * as z from 'zod/mini';
import { type AgentCall, type HookEvent, type Occasion, parsePayload, roleOf } from '../events.ts';
import { protocolOf, TOOLS } from './tools.ts';

const text = z.nullish(z.string());
const Payload = z.object({
  hook_event_name: z.string(),
  session_id: z.string().check(z.regex(/^[\w-]+$/)),
  turn_id: text,
  agent_id: text,
  agent_type: text,
  transcript_path: text,
  agent_transcript_path: text,
  model: text,
  source: text,
  prompt: text,
  last_assistant_message: text,
  tool_name: text,
  tool_input: z.optional(z.unknown()),
});
type Payload = z.infer<typeof Payload>;

export function parseEvent(json: string): HookEvent {
  const payload = parsePayload('codex', Payload, json);
  return {
    hook: payload.hook_event_name,
    model: payload.model ?? undefined,
    session: payload.session_id,
    turn: payload.turn_id ?? '',
    agent: payload.agent_id ?? null,
    transcript: payload.transcript_path ?? null,
    ...occasion(payload),
  };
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
