import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../system/files.ts';
import { tailLines } from '../../system/line-tail.ts';
import { codexHome } from './config-files.ts';
import { parseLine, type TokenCounts, tokensOf } from './exec-events.ts';

const DAY_MS = 86_400_000;

/** Transcripts are filed by the day on which their session began. A day's margin covers any time zone. */
function findTranscript(home: string, session: string, began: number): string | undefined {
  return [-1, 0, 1]
    .map((days) => join(home, 'sessions', ...new Date(began + days * DAY_MS).toISOString().slice(0, 10).split('-')))
    .flatMap((folder) => (ifPresent(() => readdirSync(folder)) ?? []).map((name) => join(folder, name)))
    .find((path) => path.endsWith(`-${session}.jsonl`));
}

/** Follows a new session's transcript, because `codex exec --json` tells what a turn used only when it has ended well. */
export function followTranscript(session: string, home = codexHome()): () => { transcript?: string; tokens: number } {
  const began = Date.now();
  let transcript: string | undefined;
  let newLines: (() => string[]) | undefined;
  let tokens = 0;
  return () => {
    transcript ??= findTranscript(home, session, began);
    if (transcript) newLines ??= tailLines(transcript);
    for (const line of newLines?.() ?? []) {
      if (!line.slice(0, 200).includes('"token_usage_record"')) continue;
      tokens += tokensOf(parseLine<{ payload: { usage?: TokenCounts } }>(line).payload?.usage);
    }
    return { transcript, tokens };
  };
}
