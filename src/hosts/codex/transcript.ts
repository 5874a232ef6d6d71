import { closeSync, fstatSync, openSync } from 'node:fs';
import { ifPresent, readRange } from '../../system/files.ts';

const CHUNK = 256 * 1024;

interface Entry {
  type?: string;
  payload?: Record<string, unknown>;
}

/** A transcript's lines from the last to the first. Transcripts grow large, and what we need is near the end. */
function* linesBackwards(path: string): Generator<string> {
  const fd = ifPresent(() => openSync(path, 'r'));
  if (fd === undefined) return;
  try {
    let rest: Buffer = Buffer.alloc(0);
    for (let end = fstatSync(fd).size; end > 0; end -= CHUNK) {
      const start = Math.max(0, end - CHUNK);
      rest = Buffer.concat([readRange(fd, start, end - start), rest]);
      for (let cut = rest.lastIndexOf(10); cut >= 0; cut = rest.lastIndexOf(10)) {
        yield rest.toString('utf8', cut + 1);
        rest = rest.subarray(0, cut);
      }
    }
    yield rest.toString();
  } finally {
    closeSync(fd);
  }
}

function lastEntry(path: string, hint: RegExp, matches: (entry: Entry) => boolean): Entry | undefined {
  for (const line of linesBackwards(path)) {
    if (!hint.test(line.slice(0, 200))) continue;
    try {
      const entry = JSON.parse(line) as Entry;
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

function sinceTurnStart(transcript: string, types: string): boolean {
  const marker = new RegExp(`"(task_started|${types})"`);
  const last = lastEntry(transcript, marker, ({ payload }) => marker.test(`"${payload?.type}"`));
  return last !== undefined && last.payload?.type !== 'task_started';
}

/** Whether the thread's last turn is over. No hook tells of a subagent that failed or was interrupted. */
export function turnHasEnded(transcript: string): boolean {
  return sinceTurnStart(transcript, 'task_complete|turn_aborted');
}

/** Whether the model has already made a call in this turn. On a goal's automatic turns no prompt marks the start. */
export function turnIsUnderway(transcript: string): boolean {
  return sinceTurnStart(transcript, 'function_call|custom_tool_call');
}

/** The objective of the thread's active Codex goal, which reaches no hook as a prompt. */
export function activeGoal(transcript: string): string | undefined {
  const last = lastEntry(transcript, /"thread_goal_updated"/, ({ payload }) => payload?.type === 'thread_goal_updated');
  const goal = last?.payload?.goal as { objective?: string; status?: string } | undefined;
  return goal?.status === 'active' ? goal.objective : undefined;
}
