import { join } from 'node:path';
import type { Command, CommandResult } from '../run/results.ts';
import { writeAtomic } from '../system/files.ts';
import { readRecord } from './records.ts';
import type { Site } from './site.ts';

interface Shelf {
  turn: string;
  tree: string;
  results: CommandResult[];
}

const shelfPath = ({ logs }: Site) => join(logs, 'reusable.json');

const sameCommand = (first: Command, second: Command) =>
  first.run === second.run && first.dir === second.dir && first.report === second.report;

function shelved(site: Site, tree: string): CommandResult[] {
  const shelf = site.turn === null ? undefined : readRecord<Shelf>(shelfPath(site));
  return shelf?.turn === site.turn && shelf.tree === tree ? shelf.results : [];
}

/** The result that an audit in this turn had for the command on this tree. A criterion gets only a pass. */
export function reusable(site: Site, tree: string, command: Command): CommandResult | undefined {
  const found = shelved(site, tree).find((result) => sameCommand(result, command));
  return found && (found.outcome === 'pass' || command.kind === 'check') ? { ...found, reused: true } : undefined;
}

/** Leave out results that failed an audit: a repair may mend what no tree shows, such as a missing dependency. */
export function keepForReuse(site: Site, tree: string, results: CommandResult[]): void {
  if (site.turn === null || results.length === 0) return;
  const others = shelved(site, tree).filter((old) => !results.some((result) => sameCommand(result, old)));
  writeAtomic(shelfPath(site), JSON.stringify({ turn: site.turn, tree, results: [...others, ...results] }));
}
