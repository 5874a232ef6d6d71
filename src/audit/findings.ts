import { describeResult, labelOf } from '../run/describe.ts';
import type { CommandResult, Failure } from '../run/results.ts';
import { clip, oneLine } from '../system/text.ts';
import { identityOf } from './commands.ts';

export interface Findings {
  failures: Failure[];
  flags: string[];
}

export function merge(...all: Partial<Findings>[]): Findings {
  return { failures: all.flatMap(({ failures = [] }) => failures), flags: all.flatMap(({ flags = [] }) => flags) };
}

export function nameOf(result: CommandResult): string {
  return `${labelOf(result)} (${clip(oneLine(result.run), 120)})`;
}

/** A criterion must pass. A check must not be worse than it was at the base. */
export function judgeResults(results: CommandResult[], before: CommandResult[]): Findings {
  const findings = merge();
  const shown = new Set<string>();
  for (const result of results.filter(({ outcome }) => outcome !== 'pass')) {
    const earlier = before.find((other) => identityOf(other) === identityOf(result));
    if (result.kind === 'check' && earlier?.outcome === result.outcome) {
      findings.flags.push(`${nameOf(result)} was already failing, and still is`);
      continue;
    }
    const evidence = shown.has(result.log) ? {} : { evidence: result.excerpt, log: result.log };
    findings.failures.push({ text: `${nameOf(result)} ${describeResult(result)}`, ...evidence });
    shown.add(result.log);
  }
  return findings;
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
