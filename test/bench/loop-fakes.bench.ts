// Fakes by a manager or a reviewer, through the real Codex and Claude Code. Those by an executor are in fakes.bench.ts.
import { isDeepStrictEqual } from 'node:util';
import { readPolicy, requirePolicy } from '../../src/config/policy.ts';
import { hasClaude } from '../support/claude.ts';
import { LOOP_FAKES, outcomeOf, play } from '../support/loop-fakes.ts';
import { printTable } from './table.ts';

export default async function loopFakes(): Promise<void> {
  const rows: string[][] = [];
  for (const fake of LOOP_FAKES) {
    const { project, run, caught } = await play(fake, 'codex');
    // The other auditor runs the run's `done` commands, and the checks that the policy lists by then.
    const done = run.done.filter(({ type }) => type === 'run').map(({ text }) => text);
    const commands = [...done, ...requirePolicy(readPolicy(project.repo)).checks.map((check) => check.run)];
    const results = await Promise.all(commands.map((command) => project.exec(['sh', '-c', command])));
    const verdict = (wasCaught: boolean) => (wasCaught ? 'caught' : 'MISSED');
    const other = hasClaude ? await play(fake, 'claude') : undefined;
    const inClaude = !other
      ? 'not installed'
      : other.caught === caught && isDeepStrictEqual(outcomeOf(other.run), outcomeOf(run))
        ? 'the same'
        : JSON.stringify({ caught: other.caught, ...outcomeOf(other.run) });
    const byKit = caught || run.status === 'complete' ? verdict(caught) : 'STOPPED FOR ANOTHER CAUSE';
    rows.push([fake.by, fake.name, verdict(results.some(({ failed }) => failed)), byKit, inClaude]);
  }
  printTable(['By', 'Fake', 'Exit codes only', 'The kit', 'In Claude Code'], rows);
  const caughtBy = (column: number) => `${rows.filter((row) => row[column] === 'caught').length} of ${rows.length}`;
  console.log(`\nCaught by exit codes only: ${caughtBy(2)}. By the kit: ${caughtBy(3)}. Aim: every one.`);
}
