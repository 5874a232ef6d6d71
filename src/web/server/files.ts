// The logs and artifacts in a run's folder.
import { closeSync, fstatSync, openSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ARTIFACT_LIMITS, artifactsOf, listed } from '../../journal/artifacts.ts';
import type { RunReport } from '../../report/run.ts';
import { ifPresent, readBytes, readRange } from '../../system/files.ts';
import { clip } from '../../system/text.ts';
import { Refusal } from './http.ts';

/** A log is cut far below this when its command ends. */
const MAX_LOG_BYTES = 16 * 1024 * 1024;
const TAIL = { bytes: 4096, lines: 6 };

/** `name` may be anything: it must be one of the folder's own regular files, so it cannot lead out of it. */
export function readLog(folder: string, name: string): string {
  const files = ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  const known = files.some((file) => file.name === name && file.isFile());
  const text = known ? readBytes(join(folder, name), MAX_LOG_BYTES, 'The log')?.toString() : undefined;
  if (text === undefined) throw new Refusal(410, 'This log is no longer kept. `prune` removes the logs of old runs.');
  return text;
}

/** The last lines of a log that is still being written. */
export function logTail(folder: string, name: string): string {
  const fd = ifPresent(() => openSync(join(folder, name), 'r'));
  if (fd === undefined) return '';
  try {
    const end = readRange(fd, Math.max(0, fstatSync(fd).size - TAIL.bytes), TAIL.bytes).toString();
    const lines = end.split(/[\r\n]+/).filter((line) => line.trim());
    return lines
      .slice(-TAIL.lines)
      .map((line) => clip(line, 200))
      .join('\n');
  } finally {
    closeSync(fd);
  }
}

/** `file` may be anything: it must be on the run's record, so it cannot lead out of the folder. */
export function readArtifact(run: RunReport, logs: string, file: string): Buffer {
  const audits = [...run.rounds.map(({ audit }) => audit), ...run.finalAudits, run.finalAudit];
  const recorded = [
    ...audits.flatMap((audit) => artifactsOf(audit?.results)),
    ...run.reviews.flatMap(({ artifacts }) => listed('review', artifacts)),
  ];
  if (!recorded.some((one) => one.file === file)) throw new Refusal(404, 'This run has kept no such file.');
  const bytes = readBytes(join(logs, file), ARTIFACT_LIMITS.bytes, 'The file');
  if (!bytes) throw new Refusal(410, 'This file is no longer kept. `prune` removes those of old runs.');
  return bytes;
}
