import { appendFileSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../system/files.ts';
import { parseStoredLines } from '../system/stored-json.ts';

const MAX_FAULT_LOG_BYTES = 256 * 1024;

export const lastHookFile = (privateDir: string): string => join(privateDir, 'last-hook');
export const faultFile = (privateDir: string): string => join(privateDir, 'faults.jsonl');

export interface Fault {
  at: string;
  hook: string;
  message: string;
}

/** A full disk, the very fault being logged, may have cut the line short. */
export const parseFault = (line: string): Fault[] => parseStoredLines<Fault>(line).values;

/** Leaves proof that hooks fire: the file holds the event's name, and its time is the event's. */
export function recordHook(privateDir: string, hook: string): void {
  mkdirSync(privateDir, { recursive: true, mode: 0o700 });
  writeFileSync(lastHookFile(privateDir), hook);
}

export function recordFault(privateDir: string, hook: string, message: string): void {
  const file = faultFile(privateDir);
  try {
    mkdirSync(privateDir, { recursive: true, mode: 0o700 });
    if ((ifPresent(() => statSync(file).size) ?? 0) > MAX_FAULT_LOG_BYTES) renameSync(file, `${file}.old`);
    appendFileSync(file, `${JSON.stringify({ at: new Date().toISOString(), hook, message } satisfies Fault)}\n`);
  } catch {
    // The disk may be the fault. The warning still reaches the user through the host.
  }
}
