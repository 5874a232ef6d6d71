import { readFileSync } from 'node:fs';
import { attempt } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';

/** One of the auditor's own JSON files. It can do without any of them, so one that a crash has cut short is absent. */
export function readRecord<T>(path: string): T | undefined {
  const text = ifPresent(() => readFileSync(path, 'utf8'));
  return text === undefined ? undefined : attempt(() => JSON.parse(text));
}
