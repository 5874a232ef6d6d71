import { linesBackwards } from '../../system/lines-backwards.ts';
import type { ModelFailure } from '../model-failure.ts';
import { type TokenCounts, tokensOf } from './exec-events.ts';
import { failureOf, type RateLimits, type TurnError } from './failures.ts';
import type { TranscriptEntry } from './transcript-tail.ts';

const TURN_END = 'task_complete|turn_aborted';

function lastEntry(
  path: string,
  hint: RegExp,
  matches: (entry: TranscriptEntry) => boolean,
): TranscriptEntry | undefined {
  for (const line of linesBackwards(path)) {
    if (!hint.test(line.slice(0, 200))) continue;
    try {
      const entry = JSON.parse(line) as TranscriptEntry;
      if (matches(entry)) return entry;
    } catch {
      // Codex is still writing this line.
    }
  }
  return undefined;
}

export interface TurnSettings {
  cwd: string;
  permissions: Record<string, unknown> | undefined;
  planning: boolean;
}

export function latestTurn(transcript: string): TurnSettings | undefined {
  const payload = lastEntry(transcript, /"turn_context"/, ({ type }) => type === 'turn_context')?.payload;
  if (!payload) return undefined;
  return {
    cwd: String(payload.cwd),
    permissions: payload.permission_profile as TurnSettings['permissions'],
    planning: (payload.collaboration_mode as { mode?: string } | undefined)?.mode === 'plan',
  };
}

/** The last entry of one of these types, unless a turn has started since. */
function inLastTurn(transcript: string, types: string): TranscriptEntry | undefined {
  const marker = new RegExp(`"(task_started|${types})"`);
  const last = lastEntry(transcript, marker, ({ type, payload }) => marker.test(`"${payload?.type ?? type}"`));
  return last?.payload?.type === 'task_started' ? undefined : last;
}

/** Whether the thread's last turn is over. No hook tells of a subagent that failed or was interrupted. */
export function turnHasEnded(transcript: string): boolean {
  return inLastTurn(transcript, TURN_END) !== undefined;
}

/** Whether this turn has ended, or a later one has begun. It reads only the transcript's end. */
export function turnIsOver(transcript: string, turn: string): boolean {
  const marker = new RegExp(`"(task_started|token_usage_record|${TURN_END})"`);
  const last = lastEntry(transcript, marker, ({ payload }) => typeof payload?.turn_id === 'string')?.payload;
  // A turn's id begins with its time.
  return last?.turn_id === turn ? new RegExp(TURN_END).test(String(last.type)) : String(last?.turn_id ?? '') > turn;
}

/** Why the thread's last turn is over, if a model request failed. */
export function turnFailure(transcript: string): ModelFailure | undefined {
  const end = inLastTurn(transcript, `token_usage_record|${TURN_END}`);
  if (!end?.payload?.error) return undefined;
  const limits = inLastTurn(transcript, 'token_count')?.payload?.rate_limits as RateLimits | null | undefined;
  return failureOf(end.payload.error as TurnError, new Date(end.timestamp ?? Date.now()), limits ?? {});
}

/** The id of a turn or a session begins with its time. */
export const timeOfId = (id: string): number => Number.parseInt(id.replace('-', '').slice(0, 12), 16);

/** What the thread's last turn has used so far, read from the transcript's end alone. */
export function turnUsage(transcript: string): { turn: string; tokens: number; seconds: number } | undefined {
  const last = inLastTurn(transcript, `token_usage_record|${TURN_END}`);
  const turn = last?.payload?.turn_id;
  if (!last || typeof turn !== 'string') return undefined;
  const isOver = last.type !== 'token_usage_record';
  const usage = (isOver ? inLastTurn(transcript, 'token_usage_record') : last)?.payload?.turn_token_usage;
  const ms = (isOver ? Date.parse(last.timestamp ?? '') : Date.now()) - timeOfId(turn);
  return { turn, tokens: tokensOf(usage as TokenCounts | undefined), seconds: Math.round(ms / 1000) || 0 };
}

/** Whether the model has already made a call in this turn. On a goal's automatic turns no prompt marks the start. */
export function turnIsUnderway(transcript: string): boolean {
  return inLastTurn(transcript, 'function_call|custom_tool_call') !== undefined;
}

/** The objective of the thread's active Codex goal, which reaches no hook as a prompt. */
export function activeGoal(transcript: string): string | undefined {
  const last = lastEntry(transcript, /"thread_goal_updated"/, ({ payload }) => payload?.type === 'thread_goal_updated');
  const goal = last?.payload?.goal as { objective?: string; status?: string } | undefined;
  return goal?.status === 'active' ? goal.objective : undefined;
}
