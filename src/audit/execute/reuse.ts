import { join } from 'node:path';
import type { Command, CommandResult } from '../../run/results.ts';
import { writeAtomic } from '../../system/files.ts';
import { readRecord } from './records.ts';
import type { Site } from '../auditor.ts';

interface Shelf {
  turn: string;
  tree: string;
  kept: Record<string, CommandResult>;
}

const shelfPath = ({ logs }: Site) => join(logs, 'reusable.json');

const keyOf = ({ run, dir, report }: Command, copy: string) => JSON.stringify([run, dir, report, copy]);

function shelved(site: Site, tree: string): Shelf['kept'] {
  const shelf = site.turn === null ? undefined : readRecord<Shelf>(shelfPath(site));
  return (shelf?.turn === site.turn && shelf.tree === tree && shelf.kept) || {};
}

/**
 * The result that an audit in this turn had for the command on this tree, or in the scratch copy of it that `copy`
 * names. In the tree itself, a criterion gets only a pass.
 */
export function reusable(site: Site, tree: string, command: Command, copy = ''): CommandResult | undefined {
  const found = shelved(site, tree)[keyOf(command, copy)];
  const fits = found && (found.outcome === 'pass' || command.kind === 'check' || copy);
  return fits ? { ...found, reused: true } : undefined;
}

/** Leave out results that failed an audit: a repair may mend what no tree shows, such as a missing dependency. */
export function keepForReuse(site: Site, tree: string, results: CommandResult[], copy = ''): void {
  if (site.turn === null || results.length === 0) return;
  const kept = { ...shelved(site, tree), ...Object.fromEntries(results.map((one) => [keyOf(one, copy), one])) };
  writeAtomic(shelfPath(site), JSON.stringify({ turn: site.turn, tree, kept } satisfies Shelf));
}
