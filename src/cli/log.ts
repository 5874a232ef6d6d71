import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Call } from '../journal/calls.ts';
import { JournalError } from '../journal/file.ts';
import type { Calls } from '../project/calls.ts';
import { readCalls } from '../project/calls.ts';
import { findProject, type Project } from '../project/project.ts';
import { currentReport } from '../recovery/current-report.ts';
import { describeAmount, describeCall, localTime } from '../report/calls.ts';
import { describeResult, labelOf } from '../report/describe.ts';
import type { RoundReport } from '../report/round.ts';
import type { RunReport } from '../report/run.ts';
import type { Usage } from '../report/usage.ts';
import { verifiedText } from '../report/verified.ts';
import { describeRoles, whoDidWhat } from '../report/workers.ts';
import { ifPresent } from '../system/files.ts';
import { secretMask } from '../system/secrets.ts';
import { clip, count, indent, lines, oneLine, plain } from '../system/text.ts';
import { chosenId, chosenRound, RUN_OPTION } from './selection.ts';
import { badge, paint, print } from './terminal.ts';

function runLine(project: Project, id: string, calls: Calls): string {
  try {
    const run = currentReport(project, id, calls);
    const size = count(run.rounds.length, 'round').padEnd(10);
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

function usageLines({ rounds, usage }: RunReport): string | undefined {
  const line = (name: string, { roles, ...all }: Usage) => {
    const used = Object.entries(roles).filter(([, { tokens }]) => tokens > 0);
    const parts = used.map(([role, amount]) => `${role} ${describeAmount(amount)}`);
    return all.tokens > 0 && `- ${name}: ${describeAmount(all)} (${parts.join('; ')})`;
  };
  const each = rounds.map((round) => line(`Round ${round.n}`, round.usage));
  return usage.tokens > 0 ? lines(paint('bold', '## Usage'), ...each, line('In all', usage)) : undefined;
}

function workerLines(run: RunReport): string | undefined {
  const each = whoDidWhat(run).map((line) => `- ${line}`);
  return each.length > 0 ? lines(paint('bold', '## Who worked'), ...each) : undefined;
}

const paragraphs = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n\n');

function unopenedLines(calls: Call[]): string | undefined {
  const unopened = calls.filter(({ run }) => !run);
  return callLines('Calls of `run` that opened no run', unopened);
}

export function logText(run: RunReport): string {
  const record = styledRecord(secretMask()(verifiedText(run)));
  const { calls, tokensInSessions: own } = run;
  const sessions = calls.length > 0 && own > 0 && `- Your own sessions: ${own.toLocaleString('en-US')} tokens`;
  return paragraphs(record, workerLines(run), usageLines(run), lines(callLines('Calls of `run`', run.calls), sessions));
}

function roundOutput(logs: string, round: RoundReport): string {
  const { n, verdict, step, audit, reasons, claim, countsAs, agents } = round;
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
    `Round ${n} ${badge(verdict)}${countsAs === 'rolled-back' ? ', rolled back' : ''}  ${oneLine(step)}`,
    paint('dim', describeRoles(agents)),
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
      if (ids.length === 0 && round === undefined && options.run === undefined)
        return print(unopenedLines(calls.all) ?? 'No run yet.');
      if (options.all)
        return print(paragraphs(lines(...ids.map((id) => runLine(project, id, calls))), unopenedLines(calls.all)));
      const run = currentReport(project, chosenId(project, options.run), calls);
      if (round !== undefined) return print(roundOutput(project.store.logs(run.id), chosenRound(run, round)));
      const since = options.run === undefined ? calls.all.filter(({ startedAt }) => startedAt > run.openedAt) : [];
      print(paragraphs(logText(run), unopenedLines(since)));
    });
}
