import { lines, plain } from '../../system/text.ts';

/** What a hook tells Codex. */
export interface Answer {
  /** For the model. It stays in the history. */
  context?: string;
  /** For the user. Codex shows it only from the root's hooks. */
  notice?: string;
  /** Refuses a tool call, or sends an agent that wants to stop back to work, for this reason. */
  refuse?: string;
  /** Replaces a tool call's input. */
  input?: Record<string, unknown>;
}

export function combine(first: Answer, second: Answer): Answer {
  return {
    context: lines(first.context, second.context) || undefined,
    notice: lines(first.notice, second.notice) || undefined,
    refuse: first.refuse ?? second.refuse,
    input: first.input ?? second.input,
  };
}

/** From about 10,000 bytes, Codex takes the middle out of a hook's text. */
export const MAX_TEXT_BYTES = 9000;

const LOOKALIKES: Record<string, string> = { '<': '‹', '>': '›', '&': '＆' };

/** Codex puts a block's reason inside XML, so the model would be shown `&gt;`. */
const unescapable = (reason: string): string => reason.replace(/[<>&]/g, (sign) => LOOKALIKES[sign] as string);

const TAKES_CONTEXT = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'SubagentStart'];

/** The JSON for a hook's standard output; empty when there is nothing to say. */
export function formatAnswer(hook: string, { context, notice, refuse, input }: Answer): string {
  const output: Record<string, unknown> = {};
  const specific: Record<string, unknown> = {};
  if (notice && hook !== 'SessionEnd') output.systemMessage = plain(notice);
  if (refuse && hook === 'PreToolUse') {
    Object.assign(specific, { permissionDecision: 'deny', permissionDecisionReason: plain(lines(context, refuse)) });
  } else if (refuse) {
    Object.assign(output, { decision: 'block', reason: unescapable(plain(lines(context, refuse))) });
  } else {
    if (input) Object.assign(specific, { permissionDecision: 'allow', updatedInput: input });
    if (context && TAKES_CONTEXT.includes(hook)) specific.additionalContext = plain(context);
  }
  if (Object.keys(specific).length > 0) output.hookSpecificOutput = { hookEventName: hook, ...specific };
  return Object.keys(output).length > 0 ? JSON.stringify(output) : '';
}
