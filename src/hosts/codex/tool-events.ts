import { resolve } from 'node:path';
import type { Origin, ToolEvent } from '../events.ts';

/** The headers of an `apply_patch` call. */
const ANY_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const ADDED_FILE = /^\s*\*\*\* Add File: (.+)$/gm;

/** `thread` is the call's `_meta.threadId`: the session's id at the root, the agent's in a subagent. */
export function parseToolEvent(input: Record<string, unknown>, thread: unknown): ToolEvent {
  const { hook_event_name: hook, session_id: session, turn_id: turn, cwd, transcript_path: transcript } = input;
  if (
    typeof hook !== 'string' ||
    typeof session !== 'string' ||
    typeof thread !== 'string' ||
    typeof cwd !== 'string'
  ) {
    throw new Error("the hook's input is not a Codex event");
  }
  const origin: Origin = {
    hook,
    session,
    turn: String(turn),
    agent: thread === session ? null : thread,
    transcript: typeof transcript === 'string' ? transcript : null,
  };
  // Codex takes no context at this event.
  if (hook === 'PostCompact') return { ...origin, kind: 'compacted', lostBrief: true };
  const tool = input.tool_name === 'apply_patch' ? 'patch' : 'shell';
  const command = String((input.tool_input as { command?: unknown } | undefined)?.command ?? '');
  const output = typeof input.tool_response === 'string' ? input.tool_response : '';
  const named = (headers: RegExp) =>
    tool === 'patch' ? [...command.matchAll(headers)].map(([, path = '']) => resolve(cwd, path.trim())) : [];
  return {
    ...origin,
    kind: hook === 'PreToolUse' ? 'before-tool' : 'after-tool',
    tool,
    id: String(input.tool_use_id),
    command,
    cwd,
    paths: named(ANY_FILE),
    added: named(ADDED_FILE),
    output,
    cutOutput: endsOf(output),
  };
}

/** The two ends of an output whose middle Codex has cut out. */
function endsOf(output: string): [head: string, tail: string] | undefined {
  const notice = /^Warning: truncated output \(.*\)\nTotal output lines: \d+\n\n/.exec(output);
  const [head, tail] = notice ? output.slice(notice[0].length).split(/…\d+ \w+ truncated…/) : [];
  return head === undefined || tail === undefined ? undefined : [head, tail];
}
