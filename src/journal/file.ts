import { createHash } from 'node:crypto';
import { closeSync, fstatSync, fsyncSync, ftruncateSync, openSync, readFileSync, writeSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { InputError, messageOf } from '../system/errors.ts';
import { readRange, writeAtomic } from '../system/files.ts';
import { advice } from '../system/self.ts';
import { parseStored } from '../system/stored-json.ts';
import type { JournalEvent } from './calls.ts';

export const FORMAT_VERSION = 3;
const HEADER = { journal: 'lh-codex-kit', version: FORMAT_VERSION };
const NEWLINE = 10;

export class JournalError extends InputError {}

export class DamagedJournal extends JournalError {}

/** Where a journal's last good line ends, before its line break. Anything after that is a write that was cut short. */
export interface Position {
  bytes: number;
  lines: number;
}

const START: Position = { bytes: -1, lines: 0 };

/** The sum covers the line's number too, so a line that was lost or moved is noticed. */
function checksum(number: number, events: unknown): string {
  return createHash('sha256')
    .update(`${number}:${JSON.stringify(events)}`)
    .digest('hex')
    .slice(0, 12);
}

/** One line holds all the events of one decision, so a crash records all of them or none. */
function encode(number: number, events: JournalEvent[]): string {
  return `${JSON.stringify({ events, sum: checksum(number, events) })}\n`;
}

export function damage(path: string, line: number, detail = 'it is not as it was written'): DamagedJournal {
  return new DamagedJournal(
    `The run's journal is damaged at line ${line}: ${detail}. It is left as it is, at ${path}. ` +
      `Restore it from a backup, or set the run aside with ${advice(`abandon --run ${basename(dirname(path))}`)}.`,
  );
}

/** Gives `visit` each event after `from`. It takes no lock: a line that is still being written is not there yet. */
export function readJournal(path: string, visit: (entry: JournalEvent, line: number) => void, from = START): Position {
  const offset = from.bytes + 1;
  const data = readFileSync(path).subarray(offset);
  let position = from;
  for (let start = 0; start < data.length; start = position.bytes + 1 - offset) {
    const lineBreak = data.indexOf(NEWLINE, start);
    const end = lineBreak < 0 ? data.length : lineBreak;
    const number = position.lines + 1;
    const record = parseStored<Record<string, unknown>>(data.toString('utf8', start, end));
    if (number === 1) checkHeader(path, record);
    else if (Array.isArray(record?.events) && record.sum === checksum(number, record.events)) {
      for (const entry of record.events) visit(entry, number);
    } else if (isTorn(data.subarray(start))) break;
    else throw damage(path, number);
    position = { bytes: offset + end, lines: number };
  }
  if (position.lines < 2) throw damage(path, position.lines + 1, 'it is missing');
  return position;
}

/** A write that never finished lacks its end or, after a power cut, has zeros where its earlier blocks should be. */
function isTorn(tail: Buffer): boolean {
  const lineBreak = tail.indexOf(NEWLINE);
  return lineBreak < 0 || (lineBreak === tail.length - 1 && tail.includes(0));
}

function checkHeader(path: string, header: Record<string, unknown> | undefined): void {
  if (header?.journal !== HEADER.journal || typeof header.version !== 'number') throw damage(path, 1);
  if (header.version > FORMAT_VERSION) {
    throw new JournalError(
      `The run's journal has format ${header.version}, and this version of the kit reads up to ${FORMAT_VERSION}. ` +
        `It is left as it is, at ${path}. Upgrade the kit, and run its \`init\`.`,
    );
  }
}

/** Writes a whole journal, a line for each list of events. */
export function createJournal(path: string, decisions: JournalEvent[][]): void {
  const text = [`${JSON.stringify(HEADER)}\n`, ...decisions.map((events, index) => encode(index + 2, events))];
  writeAtomic(path, text.join(''), { flush: true });
}

/** An earlier format's events are all this one's, so only the header changes: an older kit then asks for an upgrade. */
function upgrade(fd: number): void {
  const header = JSON.stringify(HEADER);
  const found = readRange(fd, 0, header.length).toString();
  if (found !== header && found.replace(/\d}$/, `${FORMAT_VERSION}}`) === header) writeSync(fd, header, 0);
}

/** The caller holds the lock. A torn last line is dropped, and a write that fails leaves the good lines as they were. */
export function appendJournal(path: string, after: Position, events: JournalEvent[]): Position {
  const data = Buffer.from(`\n${encode(after.lines + 1, events)}`);
  const fd = openSync(path, 'r+');
  try {
    const { size } = fstatSync(fd);
    const good = Math.min(size, after.bytes + 1);
    if (size < after.bytes || !isTorn(readRange(fd, good, size - good))) {
      throw new JournalError(`Something else changed ${path} during a write, so nothing was recorded. Try again.`);
    }
    try {
      upgrade(fd);
      if (size > good) ftruncateSync(fd, good);
      for (let done = 0; done < data.length; )
        done += writeSync(fd, data, done, data.length - done, after.bytes + done);
      fsyncSync(fd);
    } catch (error) {
      ftruncateSync(fd, good);
      throw new JournalError(
        `The run's journal could not be written (${messageOf(error)}), so this step is not on record. ` +
          `If the disk is full, make room (${advice('prune')} may help) and go on.`,
      );
    }
  } finally {
    closeSync(fd);
  }
  return { bytes: after.bytes + data.length - 1, lines: after.lines + 1 };
}
