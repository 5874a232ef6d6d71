import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { currentHistory } from '../recovery/dead-rounds.ts';
import { JournalError } from '../run/journal/file.ts';
import { findProject, type Project } from '../run/project.ts';
import { describeResult, labelOf } from '../run/render/describe.ts';
import type { Round } from '../run/state.ts';
import { ifPresent } from '../system/files.ts';
import { clip, count, indent, lines, oneLine, plain } from '../system/text.ts';
import { chosenRound, chosenRun, RUN_OPTION } from './selection.ts';
import { badge, paint, print } from './terminal.ts';

function runLine(project: Project, id: string): string {
  try {
    const { run, rounds } = currentHistory(project, id);
    const size = count(rounds.length, 'round').padEnd(10);
    return `${id.padEnd(10)}  ${run.openedAt.slice(0, 10)}  ${badge(run.status, 9)}  ${size}  ${clip(oneLine(run.goal), 80)}`;
  } catch (error) {
    if (!(error instanceof JournalError)) throw error;
    return `${id.padEnd(10)}  ${plain(error.message)}`;
  }
}

function styledRecord(memory: string): string {
  return memory
    .trimEnd()
    .replace(/^#{1,2} .*/gm, (heading) =>
      paint(/ — PASS|^## Run complete/.test(heading) ? 'green' : / — FAIL/.test(heading) ? 'red' : 'bold', heading),
    );
}

function roundOutput(logs: string, { n, verdict, contract, audit, reasons, claim, rolledBack }: Round): string {
  const results = audit?.results ?? [];
  const sections = results.map((result, index) => {
    const repeated = results.findIndex(({ log }) => log === result.log) < index;
    const text = repeated
      ? '(as above)'
      : (ifPresent(() => readFileSync(join(logs, result.log), 'utf8')) ?? '(the log was pruned)');
    const heading = paint('bold', oneLine(`${labelOf(result)}: ${result.run} ${describeResult(result)}`));
    return `\n${heading}\n${indent(plain(text).trim() || '(no output)')}`;
  });
  return lines(
    `Round ${n} ${badge(verdict)}${rolledBack ? ', rolled back' : ''}  ${oneLine(contract.step)}`,
    ...reasons.map((reason) => `  ${oneLine(reason)}`),
    ...sections,
    verdict === 'reported' && `The executor's claim (not evidence):\n${indent(plain(claim ?? ''))}`,
    results.length === 0 && 'No command was run for this round.',
  );
}

export function addLog(program: Command): void {
  program
    .command('log')
    .description("print the run's record, or the output of one round's commands")
    .argument('[round]', "a round's number")
    .option(...RUN_OPTION)
    .option('--all', 'list every run')
    .action(async (round: string | undefined, options: { run?: string; all?: boolean }) => {
      const project = await findProject(process.cwd());
      const ids = project.store.ids();
      if (ids.length === 0 && round === undefined && options.run === undefined) return print('No run yet.');
      if (options.all) return print(lines(...ids.map((id) => runLine(project, id))));
      const history = chosenRun(project, options.run);
      const { id } = history.run;
      print(
        round === undefined
          ? styledRecord(project.store.memory(id))
          : roundOutput(project.store.logs(id), chosenRound(history, round)),
      );
    });
}
