import { createHash } from 'node:crypto';
import { closeSync, fsyncSync, ftruncateSync, openSync, readFileSync, writeSync } from 'node:fs';
import { InputError } from '../system/errors.ts';
import { writeAtomic } from '../system/files.ts';
import type { Entry } from './events.ts';

export const FORMAT_VERSION = 1;
const HEADER = { journal: 'lh-codex-kit', version: FORMAT_VERSION };

export class JournalError extends InputError {}

/** Where a journal's good lines end. Anything after that is a write that was cut short. */
export interface Position {
  bytes: number;
  lines: number;
}

/** The sum covers the line's number too, so a line that was lost or moved is noticed. */
function checksum(number: number, events: unknown): string {
  return createHash('sha256')
    .update(`${number}:${JSON.stringify(events)}`)
    .digest('hex')
    .slice(0, 12);
}

/** One line holds all the events of one decision, so a crash records all of them or none. */
function encode(number: number, events: Entry[]): Buffer {
  return Buffer.from(`${JSON.stringify({ events, sum: checksum(number, events) })}\n`);
}

export function damage(path: string, line: number, detail = 'it is not as it was written'): JournalError {
  return new JournalError(
    `The run's journal is damaged at line ${line}: ${detail}. It is left as it is, at ${path}. ` +
      'Restore it from a backup, or set the run aside with `npx lh-codex-kit abandon`.',
  );
}

function parse(line: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(line) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Gives `visit` each event in order. It takes no lock: a line that is still being written is not there yet. */
export function readJournal(path: string, visit: (entry: Entry, line: number) => void): Position {
  const data = readFileSync(path);
  let position: Position = { bytes: 0, lines: 0 };
  for (let end = data.indexOf(10); end >= 0; end = data.indexOf(10, end + 1)) {
    const number = position.lines + 1;
    const record = parse(data.toString('utf8', position.bytes, end));
    if (number === 1) checkHeader(path, record);
    else if (Array.isArray(record?.events) && record.sum === checksum(number, record.events)) {
      for (const entry of record.events) visit(entry, number);
    } else throw damage(path, number);
    position = { bytes: end + 1, lines: number };
  }
  if (position.lines < 2) throw damage(path, position.lines + 1, 'it is missing');
  return position;
}

function checkHeader(path: string, header: Record<string, unknown> | undefined): void {
  if (header?.journal !== HEADER.journal || typeof header.version !== 'number') throw damage(path, 1);
  if (header.version > FORMAT_VERSION) {
    throw new JournalError(
      `The run's journal has format ${header.version}, and this version of the kit reads up to ${FORMAT_VERSION}. ` +
        `It is left as it is, at ${path}. Upgrade with \`npx lh-codex-kit@latest init\`.`,
    );
  }
}

export function createJournal(path: string, events: Entry[]): Position {
  const data = Buffer.concat([Buffer.from(`${JSON.stringify(HEADER)}\n`), encode(2, events)]);
  writeAtomic(path, data, { flush: true });
  return { bytes: data.length, lines: 2 };
}

/** The caller holds the lock. A torn last line is dropped, and a write that fails leaves the journal as it was. */
export function appendJournal(path: string, after: Position, events: Entry[]): Position {
  const line = encode(after.lines + 1, events);
  const fd = openSync(path, 'r+');
  try {
    ftruncateSync(fd, after.bytes);
    for (let written = 0; written < line.length; ) {
      written += writeSync(fd, line, written, line.length - written, after.bytes + written);
    }
    fsyncSync(fd);
  } catch (error) {
    ftruncateSync(fd, after.bytes);
    throw error;
  } finally {
    closeSync(fd);
  }
  return { bytes: after.bytes + line.length, lines: after.lines + 1 };
}
