import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { linesBackwards } from '../../system/lines-backwards.ts';
import { clip, oneLine } from '../../system/text.ts';
import type { ModelFailure } from '../model-failure.ts';
import { isUsageLimit } from '../model-failure.ts';

interface ClaudeEntry {
  type?: string;
  subtype?: string;
  timestamp?: string;
  promptId?: string;
  agentId?: string;
  /** Why a model request failed. */
  error?: string;
  isApiErrorMessage?: boolean;
  hookErrors?: string[];
  attachment?: { type?: string; content?: string };
  message?: { id?: string; model?: string; content?: string | { text?: string }[]; usage?: Record<string, number> };
}

/** The entries that have `hint` in their line, from the last to the first. */
function* entries(transcript: string, hint: RegExp): Generator<ClaudeEntry> {
  for (const line of linesBackwards(transcript)) {
    // Claude Code may still be writing the last one.
    const entry = hint.test(line) && attempt<ClaudeEntry>(() => JSON.parse(line));
    if (entry) yield entry;
  }
}

function* conversation(transcript: string): Generator<ClaudeEntry> {
  for (const entry of entries(transcript, /"type":"(user|assistant)"|"turn_duration"/)) {
    if (entry.type === 'user' || entry.type === 'assistant' || entry.subtype === 'turn_duration') yield entry;
  }
}

function first<T>(items: Iterable<T>, fits: (item: T) => unknown = () => true): T | undefined {
  for (const item of items) if (fits(item)) return item;
  return undefined;
}

const textOf = (entry?: ClaudeEntry): string => {
  const content = entry?.message?.content;
  return Array.isArray(content) ? (content[0]?.text ?? '') : '';
};

/** Hooks are given the root's transcript, also in a subagent. */
export const agentTranscript = (root: string, agent: string): string =>
  join(root.replace(/\.jsonl$/, ''), 'subagents', `agent-${agent}.jsonl`);

export const rootTranscript = (own: string): string =>
  basename(dirname(own)) === 'subagents' ? `${dirname(dirname(own))}.jsonl` : own;

/** When the session began. Its transcript is made at the first prompt. */
export const startOf = (transcript: string): number | undefined => attempt(() => statSync(transcript).birthtimeMs);

const isInterruption = (entry?: ClaudeEntry): boolean =>
  entry?.type === 'user' && textOf(entry).startsWith('[Request interrupted by user');

/** Esc fires no hook. */
export const wasInterrupted = (transcript: string): boolean => isInterruption(first(conversation(transcript)));

const LASTING = ['authentication_failed', 'billing_error', 'model_not_found', 'invalid_request'];

export function turnFailure(transcript: string): ModelFailure | undefined {
  const last = first(conversation(transcript), ({ type }) => type !== 'system');
  if (!last?.isApiErrorMessage) return undefined;
  const message = clip(oneLine(textOf(last)), 400);
  return {
    kind: isUsageLimit(message) ? 'limit' : LASTING.includes(last.error ?? '') ? 'lasting' : 'passing',
    message,
  };
}

/** A last message does not show it: that comes before the hook which may send the agent back. */
export function turnHasEnded(transcript: string): boolean {
  const last = first(conversation(transcript));
  if (last?.type === 'system' || last?.isApiErrorMessage || isInterruption(last)) return true;
  const about = transcript.replace(/\.jsonl$/, '.meta.json');
  return attempt(() => JSON.parse(readFileSync(about, 'utf8')).finished) === true;
}

export function turnIsOver(transcript: string, turn: string): boolean {
  let hasLater = false;
  for (const { promptId } of conversation(transcript)) {
    if (promptId === turn) return hasLater || turnHasEnded(transcript) || hasStopped(transcript);
    if (promptId) hasLater = true;
  }
  return false;
}

/** `claude -p` records no end of a turn but that its Stop hooks let it go. */
function hasStopped(transcript: string): boolean {
  const kinds = /"type":"(user|assistant)"|"stop_hook_summary"/;
  const last = first(entries(transcript, kinds), ({ type }) => ['user', 'assistant', 'system'].includes(type ?? ''));
  return last?.subtype === 'stop_hook_summary' && !last.hookErrors?.length;
}

export const turnIsUnderway = (transcript: string): boolean =>
  !turnHasEnded(transcript) && !hasStopped(transcript) && first(conversation(transcript)) !== undefined;

/** The last turn's entries, the latest first. A subagent has one turn, which goes by its id. */
function lastTurn(transcript: string): { turn?: string; seen: ClaudeEntry[] } {
  const idOf = ({ agentId, promptId }: ClaudeEntry) => agentId ?? promptId;
  const seen: ClaudeEntry[] = [];
  let turn: string | undefined;
  for (const entry of conversation(transcript)) {
    turn ??= idOf(entry);
    if ((idOf(entry) ?? turn) !== turn) break;
    seen.push(entry);
  }
  // A root's replies name no turn.
  return { turn, seen: seen.slice(0, seen.findLastIndex(idOf) + 1) };
}

/** Cached input is left out. */
export const tokensOf = ({
  input_tokens = 0,
  cache_creation_input_tokens = 0,
  output_tokens = 0,
}: Record<string, number> = {}): number => input_tokens + cache_creation_input_tokens + output_tokens;

export function turnUsage(transcript: string) {
  const { turn, seen } = lastTurn(transcript);
  if (turn === undefined) return undefined;
  const replies = seen.filter(({ type, isApiErrorMessage }) => type === 'assistant' && !isApiErrorMessage);
  // Each block of a reply is an entry, with the usage so far.
  const usages = new Map(replies.toReversed().map(({ message }) => [message?.id, message?.usage]));
  const tokens = [...usages.values()].reduce((sum, usage) => sum + tokensOf(usage), 0);
  const timeOf = (entry?: ClaudeEntry) => Date.parse(entry?.timestamp ?? '');
  const ms = (turnHasEnded(transcript) ? timeOf(seen[0]) : Date.now()) - timeOf(seen.at(-1));
  return { turn, tokens, seconds: Math.round(ms / 1000) || 0, model: replies[0]?.message?.model };
}

/**
 * The paths that the session's sandbox hides, as the model was told; null if the model has answered with no sandbox.
 * This also shows what flags have set.
 */
export function sandboxOf(transcript: string): string[] | null {
  const told = first(
    entries(transcript, /"sandbox_instructions"/),
    ({ attachment }) => attachment?.type === 'sandbox_instructions',
  );
  if (!told) return first(conversation(transcript), ({ type }) => type === 'assistant') ? null : [];
  const files = /^Filesystem: (.+)$/m.exec(told.attachment?.content ?? '')?.[1];
  return attempt<string[]>(() => JSON.parse(files ?? '').read.denyOnly) ?? [];
}
