// What a session's user has said since the last run, kept until a contract shows that it was a request.
import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { PolicyReading } from '../config/policy.ts';
import type { TurnStart } from '../git/turn-changes.ts';
import { ifPresent } from '../system/files.ts';
import { parseStoredLines } from '../system/stored-json.ts';

/** With the start of its turn. */
interface Prompt extends TurnStart {
  turn: string;
  text: string;
  /** The policy as it stood then, before any agent could edit it. */
  policy: PolicyReading;
}

export interface Prompts {
  /** Oldest first. */
  said: Prompt[];
  /** Whether a prompt has been lost. */
  damaged: boolean;
}

const fileOf = (privateDir: string, session: string) => join(privateDir, 'prompts', `${session}.jsonl`);

const isPrompt = ({ turn, text, since, policy }: Partial<Prompt>): boolean =>
  typeof turn === 'string' && typeof text === 'string' && typeof since === 'number' && Boolean(policy);

export function readPrompts(privateDir: string, session: string): Prompts {
  const text = ifPresent(() => readFileSync(fileOf(privateDir, session), 'utf8'));
  const { values: said, damaged } = parseStoredLines<Prompt>(text, isPrompt);
  return { said, damaged };
}

export function rememberPrompt(
  privateDir: string,
  session: string,
  prompt: Pick<Prompt, 'turn' | 'text'>,
  policy: PolicyReading,
  missing?: string[],
): void {
  const latest = readPrompts(privateDir, session).said.at(-1);
  const begun = latest?.turn === prompt.turn ? latest : { policy, missing, since: Date.now() };
  const file = fileOf(privateDir, session);
  mkdirSync(dirname(file), { recursive: true });
  // The line break comes first, so that a line which was cut short takes no other with it.
  appendFileSync(file, `\n${JSON.stringify({ ...begun, ...prompt })}`);
}

export function forgetPrompts(privateDir: string, session: string): void {
  rmSync(fileOf(privateDir, session), { force: true });
}
