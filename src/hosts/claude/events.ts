import * as z from 'zod/mini';
import {
  type AgentCall,
  type FreshSpawn,
  type HookEvent,
  newTaskName,
  type Occasion,
  parsePayload,
  roleOf,
} from '../events.ts';
import { ROLE } from '../layout.ts';
import { agentTranscript } from './transcript.ts';

const id = z.string().check(z.regex(/^[\w-]+$/));
const text = z.nullish(z.string());
const Payload = z.object({
  hook_event_name: z.string(),
  session_id: id,
  prompt_id: text,
  agent_id: z.optional(id),
  agent_type: text,
  transcript_path: text,
  permission_mode: text,
  source: text,
  prompt: text,
  last_assistant_message: text,
  tool_name: text,
  tool_input: z.optional(z.record(z.string(), z.unknown())),
  tool_response: z.optional(z.unknown()),
  background_tasks: z.optional(z.array(z.object({ id: z.string() }))),
});
type Payload = z.infer<typeof Payload>;

export function parseEvent(json: string): HookEvent {
  const payload = parsePayload('claude', Payload, json);
  const { agent_id: agent = null, transcript_path: root = null } = payload;
  const transcript = root && agent ? agentTranscript(root, agent) : root;
  return {
    agent,
    transcript,
    hook: payload.hook_event_name,
    session: payload.session_id,
    turn: payload.prompt_id ?? '',
    planning: payload.permission_mode === 'plan',
    ...occasion(payload, transcript),
  };
}

function occasion(payload: Payload, transcript: string | null): Occasion {
  const { tool_input: input = {} } = payload;
  switch (payload.hook_event_name) {
    case 'SessionStart':
      if (payload.agent_id) return { kind: 'agent-compacted' };
      return { kind: 'session-start', compacted: payload.source === 'compact' };
    case 'UserPromptSubmit':
      // It holds a subagent's words, which must never pass for the user's.
      if (payload.prompt?.trimStart().startsWith('<task-notification>')) return { kind: 'woken' };
      return { kind: 'prompt', text: payload.prompt ?? '' };
    case 'PreToolUse':
      if (payload.tool_name === 'SendMessage') return { kind: 'message', target: String(input.to) };
      return { kind: 'spawn', role: roleOf(input.subagent_type), call: { input } };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return {
        kind: 'returned',
        role: roleOf(input.subagent_type),
        inBackground: Object(payload.tool_response).status === 'async_launched',
      };
    case 'SubagentStart':
      return { kind: 'agent-start', role: roleOf(payload.agent_type) };
    case 'SubagentStop': {
      const message = payload.last_assistant_message ?? '';
      return { kind: 'agent-stop', role: roleOf(payload.agent_type), message, ownTranscript: transcript };
    }
    case 'Stop':
      return { kind: 'stop', background: payload.background_tasks?.map((task) => task.id) };
    case 'SessionEnd':
      return { kind: 'session-end' };
    default:
      return { kind: 'other' };
  }
}

/** The spawn made anew. Whatever else it asked for, such as a model, a fork or a worktree, is left out. */
export function freshSpawn({ input }: AgentCall, role: keyof typeof ROLE): FreshSpawn {
  const { description } = input;
  return {
    name: newTaskName(role),
    input: { description, prompt: 'Do your brief.', subagent_type: ROLE[role], run_in_background: false },
  };
}
