import { closeSync, fstatSync, openSync } from 'node:fs';
import { ifPresent, readRange } from '../../system/files.ts';

/** No more is read at once. Whatever came before that is skipped. */
const MAX_BACKLOG = 8 * 1024 * 1024;
/** A resumed thread's past is of no use, so the first look takes in only the end. */
const FIRST_LOOK = 512 * 1024;
const WANTED =
  /"type":"(turn_context|compacted|thread_rolled_back|CommandExecution|(function|custom_tool)_call(_output)?)"/;

export interface TranscriptEntry {
  timestamp?: string;
  type?: string;
  payload?: Record<string, unknown>;
  metadata?: Record<string, unknown>;
}

/** Stands for lines that were skipped or cannot be read. */
export const GAP: TranscriptEntry = { type: 'gap' };

/** Reads a transcript as it grows, so that a late call costs what an early one does. */
export class TranscriptTail {
  private offset: number | undefined;

  constructor(readonly path: string) {}

  /** The entries about tool calls and the history that are new since the last look. */
  *news(): Generator<TranscriptEntry> {
    const fd = ifPresent(() => openSync(this.path, 'r'));
    if (fd === undefined) return yield GAP;
    let data: Buffer;
    let start = 0;
    try {
      const { size } = fstatSync(fd);
      if (size === this.offset) return;
      if (this.offset === undefined || size < this.offset || size - this.offset > MAX_BACKLOG) {
        this.offset = Math.max(0, size - FIRST_LOOK);
        yield GAP;
      }
      data = readRange(fd, this.offset, size - this.offset);
      this.offset += data.lastIndexOf(10) + 1;
    } finally {
      closeSync(fd);
    }
    for (let end = data.indexOf(10); end >= 0; start = end + 1, end = data.indexOf(10, start)) {
      if (WANTED.test(data.toString('latin1', start, Math.min(end, start + 400)))) {
        yield parseEntry(data.toString('utf8', start, end));
      }
    }
  }
}

function parseEntry(line: string): TranscriptEntry {
  try {
    return JSON.parse(line);
  } catch {
    return GAP;
  }
}
