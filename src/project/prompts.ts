import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { PolicyReading } from '../config/policy.ts';
import { ifPresent, writeAtomic } from '../system/files.ts';

/** What a session's user has said since the last run, kept until a contract shows that it was a request. */
export interface Prompts {
  /** Each with the time at which its turn began. */
  said: { turn: string; text: string; since?: number }[];
  /** The policy as it stood when the user last began a turn, before any agent could edit it. */
  policy: PolicyReading;
  /** When that was, in milliseconds since the epoch. */
  since: number;
}

const fileOf = (privateDir: string, session: string) => join(privateDir, 'prompts', `${session}.json`);

export function readPrompts(privateDir: string, session: string): Prompts | undefined {
  return ifPresent(() => JSON.parse(readFileSync(fileOf(privateDir, session), 'utf8')));
}

export function rememberPrompt(
  privateDir: string,
  session: string,
  prompt: Prompts['said'][number],
  policy: PolicyReading,
): void {
  const known = readPrompts(privateDir, session);
  const steering = known?.said.at(-1)?.turn === prompt.turn;
  const begun = steering && known ? known : { policy, since: Date.now() };
  const said = [...(known?.said ?? []), { ...prompt, since: begun.since }];
  const file = fileOf(privateDir, session);
  mkdirSync(dirname(file), { recursive: true });
  writeAtomic(file, JSON.stringify({ ...begun, said }));
}

export function forgetPrompts(privateDir: string, session: string): void {
  rmSync(fileOf(privateDir, session), { force: true });
}
