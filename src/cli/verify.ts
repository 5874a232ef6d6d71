import { join, relative } from 'node:path';
import { type Command, Option } from 'commander';
import { type Audit, type CommandResult, hasPassed } from '../journal/results.ts';
import { finalCriteria, type Run } from '../journal/state.ts';
import { verify } from '../loop/verify.ts';
import { findProject } from '../project/project.ts';
import { type BranchBase, baseOf, requireBasesSandbox } from '../pull-request/base.ts';
import { verifyBranch } from '../pull-request/verify.ts';
import { describeOutcome, describeResult, isAllGreen, labelOf } from '../report/describe.ts';
import { newCodeJson } from '../report/json.ts';
import { InputError } from '../system/errors.ts';
import { advice } from '../system/self.ts';
import { capitalised, count, indent, lines, oneLine, plain } from '../system/text.ts';
import { SANDBOX_OPTION, sandboxFor } from './sandbox-option.ts';
import { badge, EXIT, paint, print, printJson } from './terminal.ts';

interface Options {
  json?: boolean;
  checksOnly?: boolean;
  base?: string;
  sandbox: boolean;
}

const outcomeOf = (audit: Audit, run: Run | null): string | null =>
  hasPassed(audit) ? describeOutcome(audit, run?.status === 'complete') : null;

/** A command that fails without failing the audit was red before. */
function resultLine({ failures }: Audit, result: CommandResult): string {
  const ifNotPassed = failures.some(({ log }) => log === result.log) ? 'fail' : 'red';
  const what = oneLine(`${labelOf(result)}: ${result.run} ${describeResult(result)}`);
  return `${badge(result.outcome === 'pass' ? 'pass' : ifNotPassed, 4)}  ${what}`;
}

function closingLine(audit: Audit, run: Run | null): string {
  const outcome = oneLine(capitalised(outcomeOf(audit, run) ?? 'checks FAILED'));
  const comma = hasPassed(audit) && !isAllGreen(audit) ? ',' : '';
  return run ? `${outcome}${comma} for run ${run.id}, which is ${run.status}.` : `${outcome}.`;
}

function describe(audit: Audit, run: Run | null, logs: string, base?: BranchBase): string {
  const judged = run ? finalCriteria(run).filter(({ type }) => type === 'judge').length : 0;
  return lines(
    base && `The checkpoint is the merge base, ${base.commit.slice(0, 8)}, and its policy applies.`,
    ...audit.results.map((result) => resultLine(audit, result)),
    ...audit.failures.flatMap(({ text, evidence, log }) => [
      `\n${paint('red', oneLine(text))}`,
      evidence && indent(plain(evidence), '  | '),
      log && paint('dim', `  Full log: ${join(logs, log)}`),
    ]),
    ...(audit.facts ?? []).map((fact) => paint('dim', `Fact: ${oneLine(fact)}`)),
    ...audit.flags.map((flag) => paint('yellow', `Flag: ${oneLine(flag)}`)),
    judged > 0 && `Not checked here: ${count(judged, '`judge` condition')}, which only the reviewer decides.`,
    `\n${closingLine(audit, run)}`,
  );
}

export function addVerify(program: Command): void {
  program
    .command('verify')
    .description("run the latest run's final audit on the tree as it is; with no run, the policy's checks")
    .option('--checks-only', "run the policy's checks, and leave the run out of it")
    .addOption(
      new Option(
        '--base <ref>',
        "audit the working tree against its merge base with REF, under that commit's policy",
      ).conflicts('checksOnly'),
    )
    .option(...SANDBOX_OPTION)
    .option('--json', 'print the audit as JSON')
    .action(async (options: Options) => {
      const here = await findProject(process.cwd());
      const base = options.base === undefined ? undefined : await baseOf(here, options.base);
      const project = base?.project ?? here;
      const latest = options.checksOnly ? null : project.store.latest();
      const run = latest?.status === 'abandoned' ? null : latest;
      if (base && options.sandbox) await requireBasesSandbox(base);
      const sandbox = await sandboxFor(project, options.sandbox, base?.reach);
      const { audit, logs } = await (base ? verifyBranch(base, sandbox) : verify(project, run, sandbox));
      if (audit.cannotRun) throw new InputError(`${audit.cannotRun}. Run ${advice('doctor')}.`);
      const { tree, results, failures, flags, facts } = audit;
      const verdict = { passed: hasPassed(audit), outcome: outcomeOf(audit, run), run: run?.id ?? null };
      const against = base && { base: base.commit, waivers: base.waivers };
      if (options.json)
        printJson({ ...verdict, ...against, tree, results, failures, flags, facts, ...newCodeJson(audit) });
      else print(describe(audit, run, relative(project.cwd, logs), base));
      if (!hasPassed(audit)) process.exitCode = EXIT.failed;
    });
}
