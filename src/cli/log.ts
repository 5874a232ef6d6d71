import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { type Call, readCalls } from '../journal/calls.ts';
import { JournalError } from '../journal/file.ts';
import type { Round } from '../journal/state.ts';
import { type Usage, usageOf } from '../journal/usage.ts';
import { workersOf } from '../journal/workers.ts';
import { findProject, type Project } from '../project/project.ts';
import type { History } from '../project/store.ts';
import { currentHistory } from '../recovery/dead-rounds.ts';
import { describeAmount, describeCall, localTime } from '../report/calls.ts';
import { describeResult, labelOf } from '../report/describe.ts';
import { describeRoles, whoDidWhat } from '../report/workers.ts';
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

function callLines(title: string, calls: Call[]): string | undefined {
  const described = calls.map((call) =>
    lines(
      `- ${localTime(call.startedAt)} (${describeAmount(call.usage)}): ${clip(oneLine(describeCall(call)), 1200)}`,
      call.task && `  Task: ${clip(oneLine(call.task), 200)}`,
    ),
  );
  return calls.length > 0 ? lines(paint('bold', `## ${title}`), ...described) : undefined;
}

function usageLines({ rounds, entries }: History): string | undefined {
  const usage = usageOf(entries);
  const line = (name: string, { roles, ...all }: Usage) => {
    const used = Object.entries(roles).filter(([, { tokens }]) => tokens > 0);
    const parts = used.map(([role, amount]) => `${role} ${describeAmount(amount)}`);
    return all.tokens > 0 && `- ${name}: ${describeAmount(all)} (${parts.join('; ')})`;
  };
  const each = rounds.map(({ n }) => line(`Round ${n}`, usage.round(n)));
  return usage.run.tokens > 0 ? lines(paint('bold', '## Usage'), ...each, line('In all', usage.run)) : undefined;
}

function workerLines(history: History): string | undefined {
  const each = whoDidWhat(history).map((line) => `- ${line}`);
  return each.length > 0 ? lines(paint('bold', '## Who worked'), ...each) : undefined;
}

const paragraphs = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n\n');

function roundOutput(logs: string, history: History, round: Round): string {
  const { n, verdict, contract, audit, reasons, claim, rolledBack } = round;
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
    paint('dim', describeRoles(workersOf(history).round(n))),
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
      const calls = readCalls(project);
      const unopened = (among: Call[]) =>
        callLines(
          'Calls of `run` that opened no run',
          among.filter(({ run }) => !run),
        );
      if (ids.length === 0 && round === undefined && options.run === undefined)
        return print(unopened(calls) ?? 'No run yet.');
      if (options.all) return print(paragraphs(lines(...ids.map((id) => runLine(project, id))), unopened(calls)));
      const history = chosenRun(project, options.run);
      const { id, openedAt } = history.run;
      if (round !== undefined) return print(roundOutput(project.store.logs(id), history, chosenRound(history, round)));
      print(
        paragraphs(
          styledRecord(project.store.memory(id)),
          workerLines(history),
          usageLines(history),
          callLines(
            'Calls of `run`',
            calls.filter(({ run }) => run === id),
          ),
          unopened(options.run === undefined ? calls.filter(({ startedAt }) => startedAt > openedAt) : []),
        ),
      );
    });
}
