import { InputError } from '../../system/errors.ts';
import { clip, clipStart, oneLine } from '../../system/text.ts';
import type { ModelFailure } from '../model-failure.ts';
import { isUsageLimit } from '../model-failure.ts';
import type { ProcessResult } from './agent.ts';

const MAX_MESSAGE = 400;
const NO_CREDIT = /insufficient[ _](quota|balance|credit)|credit balance|exceeded your current quota/i;

/** What a provider's answer means. `signIn` is the fix for a login that it turns down. */
export function failureOfStatus(status: number | undefined, words: string, signIn: string): ModelFailure {
  const message = clip(oneLine(words), MAX_MESSAGE) || 'no reason was given';
  if (isUsageLimit(words)) return { kind: 'limit', message };
  if (status === 401 || status === 403) return { kind: 'lasting', message, fix: signIn };
  if (status === 402 || status === 404 || NO_CREDIT.test(words)) return { kind: 'lasting', message };
  return { kind: 'passing', message };
}

export const lastWords = (text: string): string => clipStart(oneLine(text), MAX_MESSAGE);

/** Gives the output of a command that had to succeed. */
export function requireSuccess({ exitCode, stdout, stderr }: ProcessResult, what: string): string {
  if (exitCode === 0) return stdout;
  throw new InputError(`${what}. It said: ${lastWords(stderr || stdout) || 'nothing'}`);
}
