import { lines, plain } from '../system/text.ts';
import type { Answer } from './answer.ts';
import type { Host } from './host.ts';

/** From about 10,000 bytes, a host gives the model only a part of a hook's text. */
export const MAX_TEXT_BYTES = 9000;

const TAKES_CONTEXT = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'SubagentStart',
];

/** The JSON for a hook's standard output; empty when there is nothing to say. */
export function formatAnswer(
  { spellReason = (reason) => reason }: Host,
  hook: string,
  { context, notice, refuse, input, approve }: Answer,
): string {
  const output: Record<string, unknown> = {};
  const specific: Record<string, unknown> = {};
  if (notice && hook !== 'SessionEnd') output.systemMessage = plain(notice);
  if (refuse && hook === 'PreToolUse') {
    Object.assign(specific, { permissionDecision: 'deny', permissionDecisionReason: plain(lines(context, refuse)) });
  } else if (refuse) {
    Object.assign(output, { decision: 'block', reason: spellReason(plain(lines(context, refuse))) });
  } else {
    if (input || approve) Object.assign(specific, { permissionDecision: 'allow', updatedInput: input });
    if (context && TAKES_CONTEXT.includes(hook)) specific.additionalContext = plain(context);
  }
  if (Object.keys(specific).length > 0) output.hookSpecificOutput = { hookEventName: hook, ...specific };
  return Object.keys(output).length > 0 ? JSON.stringify(output) : '';
}
