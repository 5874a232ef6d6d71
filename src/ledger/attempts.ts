import { createHash } from 'node:crypto';
import type { Kind } from './programs.ts';

/** One run of a command, and what came of it. */
export interface Attempt {
  outcome: string;
  /** Unknown if the host had not yet written the exit code to its transcript, as happens on a busy machine. */
  failed: boolean | undefined;
  /** How many changes the thread had made or noticed by its end. */
  revision: number;
  /** How many runs in a row, this one included, have come to the same. */
  streak: number;
}

export type Nudge = { kind: 'repeat' } | { kind: 'failure'; times: number; changed: boolean };

const TIMES = /\b\d+(\.\d+)? ?(m?s|µs|secs?|seconds)\b|duration_ms:? [\d.]+|\b\d\d:\d\d:\d\d(\.\d+)?/g;

/** The same for two runs that differ only in their timings, or in the order in which a search found things. */
export function outcomeOf(kind: Kind, output: string): string {
  const text = kind === 'search' ? output.split('\n').sort().join('\n') : output.replace(TIMES, '');
  return createHash('sha256').update(text).digest('base64');
}

/** Counts a run after the one before it. A nudge comes at the 2nd, 4th, 8th … of a streak, so that a loop stays cheap. */
export function judge(last: Attempt | undefined, run: Omit<Attempt, 'streak'>): { attempt: Attempt; nudge?: Nudge } {
  const changed = last?.revision !== run.revision;
  const alike = last?.outcome === run.outcome ? last : undefined;
  const failed = run.failed ?? alike?.failed;
  const streak = alike && (alike.failed ?? failed) === failed && (failed || !changed) ? alike.streak + 1 : 1;
  const attempt = { ...run, failed, streak };
  if (streak < 2 || !Number.isInteger(Math.log2(streak))) return { attempt };
  return { attempt, nudge: failed ? { kind: 'failure', times: streak, changed } : { kind: 'repeat' } };
}
