import { readFileSync } from 'node:fs';
import { ifPresent } from '../system/files.ts';

/** One of the auditor's own JSON files. It can do without any of them, so one that a crash has cut short is absent. */
export function readRecord<T>(path: string): T | undefined {
  const text = ifPresent(() => readFileSync(path, 'utf8'));
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}
