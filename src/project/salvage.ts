import { constants, copyFileSync, existsSync, rmSync } from 'node:fs';
import type { JournalEvent } from '../journal/calls.ts';
import type { RunEvent } from '../journal/events.ts';
import { createJournal, DamagedJournal, readJournal } from '../journal/file.ts';
import { IllegalEvent } from '../journal/fold/rules.ts';
import { advance, EMPTY } from '../journal/history.ts';
import type { Run } from '../journal/state.ts';
import type { RunStore } from './store.ts';

/** The whole lines before the damage, and the run that they lead to. */
function readablePart(path: string): { decisions: JournalEvent[][]; run: Run | null } {
  const lines: JournalEvent[][] = [];
  try {
    readJournal(path, (entry, line) => {
      lines[line - 2] = [...(lines[line - 2] ?? []), entry];
    });
  } catch (error) {
    if (!(error instanceof DamagedJournal)) throw error;
  }
  const decisions: JournalEvent[][] = [];
  let state = EMPTY;
  try {
    for (const events of lines.filter(Boolean)) {
      state = events.reduce((before, event) => advance(before, event), state);
      decisions.push(events);
    }
  } catch (error) {
    if (!(error instanceof IllegalEvent)) throw error;
  }
  return { decisions, run: state.run };
}

/**
 * Keeps a damaged journal under another name, and gives that. In its place goes what could be read of it, closed by
 * `ending`, so that the rounds before the damage can still be shown and rolled back to. The caller holds the lock.
 */
export function setJournalAside(store: RunStore, id: string, ending: (run: Run) => RunEvent[]): string {
  const path = store.journal(id);
  let aside = store.damagedJournal(id);
  for (let n = 2; existsSync(aside); n += 1) aside = `${store.damagedJournal(id)}.${n}`;
  const { decisions, run } = readablePart(path);
  copyFileSync(path, aside, constants.COPYFILE_EXCL);
  const at = new Date().toISOString();
  if (run) createJournal(path, [...decisions, ending(run).map((event) => ({ ...event, at }))]);
  else rmSync(path);
  return aside;
}
