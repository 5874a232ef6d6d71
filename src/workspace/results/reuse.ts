import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { sameApartFrom } from '../../git/trees.ts';
import type { Command, CommandResult } from '../../journal/results.ts';
import { writeAtomic } from '../../system/files.ts';
import { readStored } from '../../system/stored-json.ts';
import type { Auditor } from '../auditor.ts';

interface Reusable {
  turn: string;
  tree: string;
  kept: Record<string, CommandResult & { isEarly?: true }>;
  /** For early results that may stand: the state of the ignored files that they hold for. */
  ignored?: string;
}

const recordPath = ({ logs, isEarly }: Auditor) => join(logs, isEarly ? 'early.json' : 'reusable.json');
const save = (auditor: Auditor, record: Reusable) => writeAtomic(recordPath(auditor), JSON.stringify(record));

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
  save(auditor, { turn: auditor.turn, tree, kept });
}

export function vouchForEarlyResults(auditor: Auditor, ignored: string): void {
  const record = readStored<Reusable>(recordPath(auditor));
  if (record) save(auditor, { ...record, ignored });
}

/** Lets the `check` tool's results stand for `tree`, if they were vouched for and nothing has changed since. */
export async function takeEarlyResults(auditor: Auditor, tree: string, ignored: string, byproducts: string[]) {
  const path = recordPath({ ...auditor, isEarly: true });
  const early = readStored<Reusable>(path);
  rmSync(path, { force: true });
  if (early?.turn !== auditor.turn || early.ignored !== ignored) return;
  if (!(await sameApartFrom(auditor.project.repo, early.tree, tree, byproducts))) return;
  const marked = Object.entries(early.kept).map(([key, result]) => [key, { ...result, isEarly: true }]);
  save(auditor, { turn: early.turn, tree, kept: { ...Object.fromEntries(marked), ...keptFor(auditor, tree) } });
}

/** The final audit trusts nothing that ran beside an executor. */
export function dropEarlyResults(auditor: Auditor): void {
  const record = readStored<Reusable>(recordPath(auditor));
  const own = Object.entries(record?.kept ?? {}).filter(([, { isEarly }]) => !isEarly);
  if (record) save(auditor, { ...record, kept: Object.fromEntries(own) });
}
