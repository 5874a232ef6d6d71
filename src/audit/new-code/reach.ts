// Which tests run a statement, by the coverage of the audit's own commands.

import { identityOf } from '../../journal/results.ts';
import type { CoverageTrace, Region } from '../../toolchains/formats/coverage.ts';
import { regionsMeet, wholeLine } from '../../toolchains/formats/coverage.ts';
import type { SavedCoverage } from '../../workspace/results/coverage.ts';
import { loadCoverage } from '../../workspace/results/coverage.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { isTestFile } from '../judge/test-files.ts';
import { hasRunTests } from '../selection.ts';
import type { Facts } from '../stage.ts';
import type { MeasuredStatement, NewStatement, TestReach } from './statement.ts';
import { isMissed } from './statement.ts';

interface CommandCoverage extends SavedCoverage {
  command: Observed;
  listed: Set<string>;
}

/** The distinct commands that ran tests, the criteria first, since those mostly run fewer. */
export function testCommandsOf({ tests }: Facts): Observed[] {
  const ran = tests.pairs.filter(hasRunTests).map(({ now }) => now);
  return [...new Map(ran.map((result) => [identityOf(result), result])).values()];
}

/** A child process has no test of its own. It belongs to those that were running while it did. */
function testsBehind(trace: CoverageTrace, { traces, listed }: CommandCoverage): string[] {
  const own = ({ tests = [] }: CoverageTrace) => tests.filter((path) => listed.has(path));
  const [from = 0, to = 0] = trace.during ?? [];
  if (own(trace).length > 0) return own(trace);
  return traces.flatMap((other) => (other.during && other.during[0] < to && from < other.during[1] ? own(other) : []));
}

const runs = ({ ran }: CoverageTrace, path: string, span: Region) =>
  ran[path]?.some((other) => regionsMeet(span, other)) ?? false;

function measure(statement: NewStatement, commands: Observed[], all: CommandCoverage[]): MeasuredStatement | undefined {
  const { head, body, file } = statement;
  const { path, toolchain } = file;
  const asked = all.filter(({ lines }) => lines[path]?.includes(head[0]));
  const traces = asked.flatMap((measurement) => measurement.traces);
  const loading = traces.filter(({ ran }) => Object.hasOwn(ran, path));
  const isCode = ({ lines }: CoverageTrace) =>
    lines ? lines[path]?.some((line) => regionsMeet(head, wholeLine(line))) : toolchain;
  if (loading.length > 0 && !loading.some(isCode)) return undefined;

  const reach = asked.flatMap((measurement): TestReach[] => {
    const files = measurement.traces
      .filter((trace) => runs(trace, path, head))
      .map((trace) => testsBehind(trace, measurement));
    const areKnown = files.every(({ length }) => length > 0);
    return files.length > 0
      ? [{ command: measurement.command, files: areKnown ? [...new Set(files.flat())] : undefined }]
      : [];
  });
  if (reach.length > 0) {
    const isNeverTaken = body && !loading.some((trace) => runs(trace, path, body));
    return { ...statement, status: 'run', reach, isNeverTaken, needsBuild: loading.some(({ isBuilt }) => isBuilt) };
  }
  const watching = traces.filter(({ watched }) => watched === toolchain);
  // A command that was tried again, or is too slow to be measured, may run anything.
  const isWhole = asked.length === commands.length;
  const isUnloaded =
    watching.some(({ tests, ran }) => !tests?.length || tests.some(isTestFile) || Object.keys(ran).length > 0) &&
    !watching.some(({ isPartial }) => isPartial);
  const status = !isWhole ? 'unknown' : loading.length > 0 ? 'missed' : isUnloaded ? 'unloaded' : 'unknown';
  return {
    ...statement,
    status,
    reach: status === 'unknown' ? commands.map((command) => ({ command })) : [],
    needsBuild: true,
  };
}

/** In the files that tests are known to run out of coverage's sight, a miss says nothing. */
export function outOfSight(statement: MeasuredStatement, unseen: string[], commands: Observed[]): MeasuredStatement {
  if (!isMissed(statement) || !unseen.includes(statement.file.path)) return statement;
  return { ...statement, status: 'unknown', reach: commands.map((command) => ({ command })) };
}

/** Leaves out the lines that a coverage file does not take for code. */
export function measured(facts: Facts, statements: NewStatement[], alsoUnseen: string[] = []): MeasuredStatement[] {
  const unseen = [...(facts.rules.run?.unseen ?? []), ...alsoUnseen];
  const commands = testCommandsOf(facts);
  const all = commands.flatMap((command): CommandCoverage[] => {
    const coverage = loadCoverage(facts.auditor.logs, command);
    return coverage ? [{ ...coverage, command, listed: new Set(command.list.map(({ file }) => file)) }] : [];
  });
  return statements
    .flatMap((statement) => measure(statement, commands, all) ?? [])
    .map((statement) => outOfSight(statement, unseen, commands));
}
