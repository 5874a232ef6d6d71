import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '../system/lock.ts';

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

const figuresFile = (vault: string): string => join(vault, 'ledger.json');

function sum(first: LedgerFigures, second: Partial<LedgerFigures>): LedgerFigures {
  const total = { ...first };
  for (const key of Object.keys(NONE) as (keyof LedgerFigures)[]) {
    if (Number.isSafeInteger(second[key])) total[key] += second[key] as number;
  }
  return total;
}

/** The totals of every thread that has worked in this worktree. Nothing rests on them, so damage reads as zero. */
export function readLedgerFigures(vault: string): LedgerFigures {
  try {
    return sum(NONE, JSON.parse(readFileSync(figuresFile(vault), 'utf8')));
  } catch {
    return { ...NONE };
  }
}

/** Adds one server's figures to the totals, without making a tool call wait for the disk or for another server. */
export class Tally {
  private unsaved: LedgerFigures | undefined;
  /** Settles when all that has been added is on disk. */
  saved: Promise<void> = Promise.resolve();

  constructor(private readonly vault: string) {}

  add(figures: Partial<LedgerFigures>): void {
    if (!this.unsaved) this.saved = this.saved.then(() => this.save());
    this.unsaved = sum(this.unsaved ?? NONE, figures);
  }

  private async save(): Promise<void> {
    await new Promise(setImmediate);
    const file = figuresFile(this.vault);
    const figures = this.unsaved ?? NONE;
    this.unsaved = undefined;
    await withLock(file, () => {
      // One name for the draft, so that killed servers leave no pile of them.
      writeFileSync(`${file}.new`, JSON.stringify(sum(readLedgerFigures(this.vault), figures)));
      renameSync(`${file}.new`, file);
    }).catch(() => {
      // A full or read-only disk costs only these counts.
    });
  }
}
