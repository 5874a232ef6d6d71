import type { Command, CommandResult, Failure } from '../../journal/results.ts';
import { identityOf } from '../../journal/results.ts';
import { labelOf } from '../../report/describe.ts';
import { clip, oneLine } from '../../system/text.ts';

export interface Findings {
  failures: Failure[];
  flags: string[];
  facts: string[];
}

export function merge(...all: Partial<Findings>[]): Findings {
  return {
    failures: all.flatMap(({ failures = [] }) => failures),
    flags: all.flatMap(({ flags = [] }) => flags),
    facts: all.flatMap(({ facts = [] }) => facts),
  };
}

const MAX_ITEMS = 200;

/** The list behind a failure whose text names only the first `named`. */
export function inFull(items: string[], named: number): Pick<Failure, 'items'> {
  return items.length > named ? { items: items.slice(0, MAX_ITEMS).map((item) => clip(item, 200)) } : {};
}

export function nameOf(result: Command): string {
  return `${labelOf(result)} (${clip(oneLine(result.run), 120)})`;
}

/** Several commands often show one fault. Its evidence is given once. */
export function withoutRepeats({ failures, flags, facts }: Findings): Findings {
  const shown = new Set<string | undefined>();
  const once = ({ evidence, log, ...failure }: Failure): Failure => {
    if (evidence && shown.has(evidence)) return failure;
    shown.add(evidence);
    return { ...failure, ...(evidence && { evidence }), ...(log && { log }) };
  };
  return { failures: failures.map(once), flags: [...new Set(flags)], facts: [...new Set(facts)] };
}

const NOT_FOUND = 127;

/** Why these results say nothing about the code: the sandbox did not start, or a check's program was never there. */
export function obstacleIn(results: CommandResult[], before: CommandResult[]): string | undefined {
  const everRan = (result: CommandResult) => before.some((other) => identityOf(other) === identityOf(result));
  const stuck = results.find(
    (result) =>
      result.outcome === 'unconfined' || (result.kind === 'check' && result.exitCode === NOT_FOUND && !everRan(result)),
  );
  if (!stuck) return undefined;
  const cause = stuck.outcome === 'unconfined' ? 'the sandbox did not start' : 'a program was not found';
  return `${nameOf(stuck)} cannot run: ${cause} (${clip(oneLine(stuck.excerpt), 300)})`;
}
