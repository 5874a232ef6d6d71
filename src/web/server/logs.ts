import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, readBytes } from '../../system/files.ts';
import { Refusal } from './refusal.ts';

/** A log is cut far below this when its command ends. */
const MAX_LOG_BYTES = 16 * 1024 * 1024;

/** `name` may be anything: it must be one of the folder's own regular files, so it cannot lead out of it. */
export function readLog(folder: string, name: string): string {
  const files = ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  const known = files.some((file) => file.name === name && file.isFile());
  const text = known ? readBytes(join(folder, name), MAX_LOG_BYTES, 'The log')?.toString() : undefined;
  if (text === undefined) throw new Refusal(410, 'This log is no longer kept. `prune` removes the logs of old runs.');
  return text;
}
