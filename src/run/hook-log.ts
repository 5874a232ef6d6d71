import { appendFileSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../system/files.ts';

const MAX_FAULT_LOG_BYTES = 256 * 1024;

export const pulseFile = (vault: string): string => join(vault, 'last-hook');
export const faultFile = (vault: string): string => join(vault, 'faults.jsonl');

export interface Fault {
  at: string;
  hook: string;
  message: string;
}

/** Leaves proof that hooks fire: the file holds the event's name, and its time is the event's. */
export function recordPulse(vault: string, hook: string): void {
  mkdirSync(vault, { recursive: true });
  writeFileSync(pulseFile(vault), hook);
}

export function recordFault(vault: string, hook: string, message: string): void {
  const file = faultFile(vault);
  try {
    mkdirSync(vault, { recursive: true });
    if ((ifPresent(() => statSync(file).size) ?? 0) > MAX_FAULT_LOG_BYTES) renameSync(file, `${file}.old`);
    appendFileSync(file, `${JSON.stringify({ at: new Date().toISOString(), hook, message } satisfies Fault)}\n`);
  } catch {
    // The disk may be the fault. The warning still reaches the user through Codex.
  }
}
