import { join } from 'node:path';
import type { Command, CommandResult } from '../../journal/results.ts';
import { writeAtomic } from '../../system/files.ts';
import { readStored } from '../../system/stored-json.ts';
import type { Auditor } from '../auditor.ts';

interface Reusable {
  turn: string;
  tree: string;
  kept: Record<string, CommandResult>;
}

const recordPath = ({ logs }: Auditor) => join(logs, 'reusable.json');

const keyOf = ({ run, dir, report }: Command, copy: string) => JSON.stringify([run, dir, report, copy]);

function keptFor(auditor: Auditor, tree: string): Reusable['kept'] {
  const record = auditor.turn === null ? undefined : readStored<Reusable>(recordPath(auditor));
  return (record?.turn === auditor.turn && record.tree === tree && record.kept) || {};
}

/**
 * The result that an audit in this turn had for the command on this tree, or in the scratch copy of it that `copy`
 * names. In the tree itself, a criterion gets only a pass.
 */
export function reusable(auditor: Auditor, tree: string, command: Command, copy = ''): CommandResult | undefined {
  const found = keptFor(auditor, tree)[keyOf(command, copy)];
  const fits = found && (found.outcome === 'pass' || command.kind === 'check' || copy);
  return fits ? { ...found, reused: true } : undefined;
}

/** Leave out results that failed an audit: a repair may fix what no tree shows, such as a missing dependency. */
export function keepForReuse(auditor: Auditor, tree: string, results: CommandResult[], copy = ''): void {
  if (auditor.turn === null || results.length === 0) return;
  const kept = { ...keptFor(auditor, tree), ...Object.fromEntries(results.map((one) => [keyOf(one, copy), one])) };
  writeAtomic(recordPath(auditor), JSON.stringify({ turn: auditor.turn, tree, kept } satisfies Reusable));
}
