import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command, CommandResult } from '../run/results.ts';
import { ifPresent, writeAtomic } from '../system/files.ts';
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
  const text = site.turn === null ? undefined : ifPresent(() => readFileSync(shelfPath(site), 'utf8'));
  const shelf: Shelf | undefined = text ? JSON.parse(text) : undefined;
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
