import type { Command } from 'commander';
import { HALF_RESTORED } from '../../templates/rollback.ts';
import { splitFlag } from '../journal/flags.ts';
import { readLedgerFigures } from '../ledger/figures.ts';
import { adoptionNotice } from '../loop/notices.ts';
import { readCalls } from '../project/calls.ts';
import { findProject, type Project } from '../project/project.ts';
import { describeLeftOut, latestBranch } from '../pull-request/left-out.ts';
import { currentReport } from '../recovery/current-report.ts';
import { describeBytes, spaceInUse } from '../recovery/space.ts';
import { type AuditReport, verdictWord } from '../report/audit.ts';
import { describeAmount } from '../report/calls.ts';
import { runJson } from '../report/json.ts';
import type { NewCodeFigures } from '../report/new-code.ts';
import { describeGaps, describeNewCode } from '../report/new-code.ts';
import { findingsTitle } from '../report/outcome.ts';
import type { PlanReport } from '../report/plan.ts';
import type { RoundReport } from '../report/round.ts';
import type { RunReport } from '../report/run.ts';
import { describeRoles, describeWorkers } from '../report/workers.ts';
import { worktreeRuns } from '../runner/worktree/list.ts';
import { advice } from '../system/self.ts';
import { capitalised, clip, count, indent, lines, oneLine, plain } from '../system/text.ts';
import { howToStart } from './selection.ts';
import { callLine, describeWorktrees, waitingTaskLines } from './status-calls.ts';
import { badge, paint, print, printJson } from './terminal.ts';

const ROUNDS_SHOWN = 10;
const ITEMS_SHOWN = 5;

function newCodeLines(figures: NewCodeFigures, most: number): string[] {
  const held = describeNewCode(figures);
  return held ? [held, ...describeGaps(figures, most)] : [];
}

function roundLines(round: RoundReport, executorsDiffer: boolean): string {
  const { n, verdict, step, reasons, flags, outcome, audit, adopted, countsAs, agents, closed } = round;
  const detail = (text: string) => `${' '.repeat(19)}${clip(oneLine(text), 200)}`;
  return lines(
    `${String(n).padStart(4)}  ${badge(countsAs === 'rolled-back' ? 'rolled back' : verdict, 11)}  ${clip(oneLine(step), 100)}`,
    executorsDiffer && agents.executor.length > 0 && paint('dim', detail(`by ${describeWorkers(agents.executor)}`)),
    ...reasons.slice(0, 3).map(detail),
    outcome !== null && !audit?.allGreen && detail(outcome),
    ...newCodeLines(audit ?? {}, 2).map((text) => paint('dim', detail(text))),
    closed.length > 0 && paint('dim', detail(`closed ${closed.map(({ id }) => id).join(', ')}`)),
    ...adopted.map((command) => detail(adoptionNotice(command))),
    ...flags.slice(0, 3).map((flag) => paint('yellow', detail(`flag: ${flag}`))),
  );
}

function finalAuditLines(audit: AuditReport): string {
  const { outcome, reasons } = audit;
  return lines(
    `Final audit ${badge(verdictWord(audit).toLowerCase())}${outcome ? `: ${oneLine(outcome)}` : ''}`,
    ...reasons.slice(0, 5).map((reason) => `  ${clip(oneLine(reason), 300)}`),
  );
}

function planLines(plan: PlanReport): string {
  const open = plan.items.filter(({ state }) => state === 'open');
  return lines(
    plan.words,
    ...open.slice(0, ITEMS_SHOWN).map(({ id, text }) => `${id.padStart(6)}  ${clip(oneLine(text), 100)}`),
    open.length > ITEMS_SHOWN && paint('dim', `        and ${open.length - ITEMS_SHOWN} more open`),
  );
}

export function statusText(run: RunReport): string {
  const roles = describeRoles(run.agents);
  const hidden = run.rounds.length - ROUNDS_SHOWN;
  return lines(
    `${badge(run.status)}  ${paint('bold', clip(oneLine(run.goal), 200))}`,
    paint('dim', `Run ${run.id}: ${run.passes}${run.usage.tokens > 0 ? `; ${describeAmount(run.usage)}` : ''}`),
    hidden > 0 && paint('dim', `      ${count(hidden, 'earlier round')}: see ${advice('log')}`),
    ...run.rounds.slice(-ROUNDS_SHOWN).map((round) => roundLines(round, run.agents.executor.length > 1)),
    planLines(run.plan),
    run.finalAudit && finalAuditLines(run.finalAudit),
    ...(run.finalAudit ? newCodeLines(run.newCode, 5) : []).map((text, at) =>
      at === 0 ? `In the whole run, ${text}` : `  ${clip(oneLine(text), 200)}`,
    ),
    ...run.flags.flatMap((flag) => (splitFlag(flag).round ? [] : paint('yellow', `Flag: ${clip(oneLine(flag), 300)}`))),
    ...run.findings.map((finding) => paint('yellow', `${findingsTitle(run)}: ${clip(oneLine(finding), 600)}`)),
    run.closingMessage && `The manager says (not evidence):\n${indent(plain(run.closingMessage))}`,
    run.branchProblem &&
      run.branchProblem !== run.pause?.why &&
      paint('yellow', capitalised(oneLine(run.branchProblem))),
    roles && paint('dim', roles),
    run.restoring && HALF_RESTORED.notice.replace('[lh] ', ''),
    run.pause &&
      `Paused (${run.pause.cause}): ${clip(oneLine(run.pause.why), 1200)}\nYour next message in a session resumes it. So does ${advice('run --resume')}.`,
  );
}

function describeLedger({
  reuses,
  bytesSaved,
  bytesAdded,
  nudges,
  staleWarnings,
}: ReturnType<typeof readLedgerFigures>): string {
  const events = [count(reuses, 'reuse'), count(nudges, 'nudge'), count(staleWarnings, 'stale warning')];
  return `Ledger: ${events.join(', ')}; ${count(bytesSaved, 'byte')} saved, ${count(bytesAdded, 'byte')} added`;
}

function noRun(project: Project): string {
  return project.installed
    ? `No run yet. ${howToStart(project)}`
    : `No run yet, and the kit is not installed here. Run ${advice('init')}.`;
}

export function addStatus(program: Command): void {
  program
    .command('status')
    .description('show the latest run and its rounds')
    .option('--json', 'print it as JSON')
    .action(async (options: { json?: boolean; worktree?: string }) => {
      const project = await findProject(process.cwd());
      const id = project.store.latestId();
      const calls = readCalls(project);
      const run = id === undefined ? null : currentReport(project, id, calls);
      const call = run?.calls.find(({ n }) => n === calls.latest?.n) ?? calls.latest;
      const worktrees = options.worktree === undefined ? await worktreeRuns(project) : [];
      const ledger = readLedgerFigures(project.repo.privateDir);
      const ledgerWorked = Object.values(ledger).some(Boolean);
      // With no run and nothing else to tell, the JSON is exactly {"run": null}.
      const space = run && (await spaceInUse(project));
      const branch = run && (await latestBranch(project, run.id));
      if (options.json)
        return printJson({
          run: run && runJson(run),
          ...(branch && { branch }),
          ...(call && { call }),
          ...(worktrees.length > 0 && {
            worktrees: worktrees.map((each) => ({ ...each, run: each.run && runJson(each.run) })),
          }),
          ...((run || ledgerWorked) && { ledger }),
          ...(space && { space }),
        });
      const waiting = calls.waiting?.opensRun && call;
      const leftOut = branch && describeLeftOut(project, branch);
      print(
        lines(
          waiting && `${waitingTaskLines(waiting)}${run ? '\n\nThe run before it:' : ''}`,
          run ? statusText(run) : !waiting && worktrees.length === 0 && noRun(project),
          leftOut && paint('yellow', leftOut),
          !waiting && run?.currentCall && callLine(run.currentCall),
          worktrees.length > 0 && describeWorktrees(worktrees),
          ledgerWorked && paint('dim', describeLedger(ledger)),
          space && paint('dim', `Space: ${describeBytes(space.bytes)} for ${count(space.runs, 'run')}`),
        ),
      );
    });
}
