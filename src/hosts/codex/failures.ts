// What a failed model request means. Codex gives a limit that will end and a quota that will not the same code.
import { attempt } from '../../system/errors.ts';
import { clip, oneLine } from '../../system/text.ts';
import type { ModelFailure } from '../model-failure.ts';

const MAX_MESSAGE = 400;
const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';
const LASTING_CODE = /^(usage_limit_exceeded|\w+_spend_limit_exceeded|model_not_found|unauthorized)$/;
const SIGNED_OUT = /\bstatus:? 401\b/;
const UNKNOWN_MODEL = /\bmodel\b.* is not supported\b/;

export interface TurnError {
  message?: string;
  codex_error_info?: unknown;
}

interface Window {
  used_percent?: number;
  /** Seconds since the epoch. */
  resets_at?: number | null;
}

export interface RateLimits {
  primary?: Window | null;
  secondary?: Window | null;
}

/** To the second, but known only if the provider sent its limits as headers. */
function resetOfWindows({ primary, secondary }: RateLimits, at: Date): number | undefined {
  const full = [primary, secondary].filter((window) => (window?.used_percent ?? 0) >= 100);
  const last = Math.max(...full.map((window) => (window?.resets_at ?? 0) * 1000));
  return last > at.getTime() ? last : undefined;
}

/** Codex writes "9:47 AM" for today and "Dec 30th, 2026 9:47 AM" for another day, in local time and rounded down. */
function resetOfMessage(message: string, at: Date): number | undefined {
  const found = /again at (?:(\w{3}) (\d+)\w\w, (\d{4}) )?(\d+):(\d\d) ([AP])M/.exec(message);
  if (!found) return undefined;
  const [, month, day, year, hour, minute, half] = found;
  const reset = month ? new Date(Number(year), MONTHS.indexOf(month) / 3, Number(day)) : new Date(at);
  return reset.setHours((Number(hour) % 12) + (half === 'P' ? 12 : 0), Number(minute) + 1, 0, 0);
}

/** Of a 400 that it has no code for, Codex passes on the whole body. */
function wordsIn(message: string): string {
  const body = attempt(() => JSON.parse(message));
  return String(body?.error?.message ?? body?.detail ?? message);
}

/** `at`: when the request failed. */
export function failureOf(error: TurnError, at: Date, limits: RateLimits = {}): ModelFailure {
  const words = wordsIn(error.message ?? 'no reason was given');
  const message = clip(oneLine(words), MAX_MESSAGE);
  if (/\busage limit\b.*\btry again\b/is.test(words)) {
    const resetsAt = resetOfWindows(limits, at) ?? resetOfMessage(words, at);
    return { kind: 'limit', message, resetsAt: resetsAt ? new Date(resetsAt).toISOString() : undefined };
  }
  if (SIGNED_OUT.test(words)) return { kind: 'lasting', message, fix: 'Sign in with `codex login`' };
  const lasts = LASTING_CODE.test(String(error.codex_error_info)) || UNKNOWN_MODEL.test(words);
  return { kind: lasts ? 'lasting' : 'passing', message };
}
