import type { Command } from 'commander';
import { type DoctorOptions, examine } from '../setup/doctor/examine.ts';
import { type Finding, isFailure } from '../setup/finding.ts';
import { count } from '../system/text.ts';
import { findingLines, hostOption } from './setup-output.ts';
import { EXIT, paint, print, printJson } from './terminal.ts';

function conclusion(findings: Finding[]): string {
  const [problems, warnings] = [findings.filter(isFailure), findings.filter(({ status }) => status === 'warn')];
  if (problems.length > 0) return paint('red', `The loop would NOT run: ${count(problems.length, 'problem')} to fix.`);
  return paint(
    'green',
    `The loop is ready${warnings.length > 0 ? `, with ${count(warnings.length, 'warning')}` : ''}.`,
  );
}

export function addDoctor(dist: string, program: Command): void {
  program
    .command('doctor')
    .description('find out whether the loop would run here, and try the checks in the sandbox')
    .addOption(hostOption('examine this host alone'))
    .option('--no-checks', "do not run the policy's checks")
    .option('--unconfined', 'run a failing check outside the sandbox too, unless an agent has worked here')
    .option('--json', 'print the findings as JSON')
    .action(async ({ json, ...options }: DoctorOptions & { json?: boolean }) => {
      const findings: Finding[] = [];
      await examine(process.cwd(), dist, options, {
        starting: (what) => process.stderr.write(`      ${what}…\n`),
        found(finding) {
          findings.push(finding);
          if (!json) print(findingLines(finding));
        },
      });
      const ready = !findings.some(isFailure);
      if (json) printJson({ ready, findings: findings.map(({ fix, ...rest }) => ({ ...rest, mend: fix })) });
      else print(`\n${conclusion(findings)}`);
      if (!ready) process.exitCode = EXIT.failed;
    });
}
