import {
  appendFileSync,
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../system/errors.ts';
import { withLock } from '../system/lock.ts';
import { parseStoredLines } from '../system/stored-json.ts';

/** What the ledger has done. */
export interface LedgerFigures {
  reuses: number;
  /** Output that pointers stood in for. */
  bytesSaved: number;
  /** All that the ledger put before a model: pointers, warnings, nudges and views. */
  bytesAdded: number;
  nudges: number;
  staleWarnings: number;
}

const NONE: LedgerFigures = { reuses: 0, bytesSaved: 0, bytesAdded: 0, nudges: 0, staleWarnings: 0 };

const KEYS = Object.keys(NONE) as (keyof LedgerFigures)[];
const MAX_LOG_BYTES = 32 * 1024;

/** One line for each addition. Appending needs no lock, and is on disk before a server can be killed. */
const logOf = (privateDir: string): string => join(privateDir, 'ledger.jsonl');

/** Nothing rests on the figures, so a damaged line counts as zero. */
function totalOf(log: string): LedgerFigures {
  const total = { ...NONE };
  for (const figures of parseStoredLines<LedgerFigures>(log).values) {
    for (const key of KEYS) if (Number.isSafeInteger(figures[key])) total[key] += figures[key];
  }
  return total;
}

/** The totals of every thread that has worked in this worktree. */
export function readLedgerFigures(privateDir: string): LedgerFigures {
  return totalOf(attempt(() => readFileSync(logOf(privateDir), 'utf8')) ?? '');
}

function foldLog(log: string): void {
  const fd = openSync(log, 'r');
  try {
    if (fstatSync(fd).size <= MAX_LOG_BYTES) return;
    // One name for the draft, so that killed servers leave no pile of them.
    writeFileSync(`${log}.new`, `${JSON.stringify(totalOf(readFileSync(fd, 'utf8')))}\n`);
    renameSync(`${log}.new`, log);
    // What other servers have added to the old file meanwhile.
    appendFileSync(log, readFileSync(fd));
  } finally {
    closeSync(fd);
  }
}

/** The figures count at once. The promise is for the tidying that follows, and never rejects. */
export async function addLedgerFigures(privateDir: string, figures: Partial<LedgerFigures>): Promise<void> {
  const log = logOf(privateDir);
  try {
    mkdirSync(privateDir, { recursive: true });
    appendFileSync(log, `${JSON.stringify(figures)}\n`);
    if (statSync(log).size > MAX_LOG_BYTES) await withLock(log, () => foldLog(log), 0);
  } catch {
    // Another server is folding the log; or the disk is full, which costs only these counts.
  }
}
