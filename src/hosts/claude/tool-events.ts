import { resolve } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { realPart } from '../../system/paths.ts';
import { quote } from '../../system/shell-text/quote.ts';
import type { Origin, OwnToolCall, ToolEvent } from '../events.ts';
import { TOOL_NAMES } from '../launcher.ts';
import { agentTranscript } from './transcript.ts';

interface Input {
  command?: string;
  file_path?: string;
  notebook_path?: string;
  offset?: number;
  limit?: number;
}

interface Response {
  stdout?: string;
  file?: { content?: string; startLine: number; numLines: number; totalLines: number };
}

/** Every field comes as text, and an absent one as an empty text. */
const parsed = <T>(json: unknown): Partial<T> => Object(attempt(() => JSON.parse(String(json))));

/** To the ledger, a Read is the command that prints the same lines. */
function readCommand(path: string, { offset, limit }: Input): string {
  if (offset === undefined && limit === undefined) return `cat ${quote(path)}`;
  const first = Math.max(1, Number(offset ?? 1));
  return `sed -n '${first},${limit === undefined ? '$' : first + Number(limit) - 1}p' ${quote(path)}`;
}

/** Claude Code takes the last newline off. */
function outputOf({ stdout, file }: Response, error: string): string {
  if (file) return (file.content ?? '') + (file.startLine + file.numLines <= file.totalLines ? '\n' : '');
  const text = stdout ?? error.replace(/^Exit code \d+\n?/, '');
  return text && `${text}\n`;
}

export function parseToolEvent(fields: Record<string, unknown>): ToolEvent | OwnToolCall {
  const { hook_event_name: hook, session_id: session, cwd, transcript_path: root, tool_name: tool } = fields;
  if (typeof hook !== 'string' || typeof session !== 'string' || typeof cwd !== 'string') {
    throw new Error("the hook's input is not a Claude Code event");
  }
  const agent = fields.agent_id ? String(fields.agent_id) : null;
  const transcript = root ? (agent ? agentTranscript(String(root), agent) : String(root)) : null;
  const origin: Origin = { hook, session, turn: String(fields.prompt_id), agent, transcript };
  if (hook === 'PostCompact') return { ...origin, kind: 'compacted' };

  if (Object.values<unknown>(TOOL_NAMES).includes(tool)) return { ...origin, kind: 'own-tool' };
  const input = parsed<Input>(fields.tool_input);
  const path = realPart(resolve(cwd, String(input.file_path ?? input.notebook_path ?? '')));
  const call = {
    ...origin,
    kind: hook === 'PreToolUse' ? 'before-tool' : 'after-tool',
    id: String(fields.tool_use_id),
    cwd,
    output: outputOf(parsed<Response>(fields.tool_response), String(fields.error ?? '')),
  } as const;
  if (tool === 'Bash' || tool === 'Read') {
    const command = tool === 'Read' ? readCommand(path, input) : String(input.command ?? '');
    return { ...call, tool: 'shell', mayAsk: tool === 'Bash' && hook === 'PreToolUse', command, paths: [], added: [] };
  }
  // An edit that failed has written nothing.
  const paths = hook === 'PostToolUseFailure' ? [] : [path];
  return { ...call, tool: 'patch', command: path, paths, added: tool === 'Write' ? paths : [] };
}
