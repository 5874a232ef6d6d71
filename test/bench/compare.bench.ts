// Plain Codex against the kit, on tasks from a repository's own history. See docs/reference/benchmarks.md.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { codexHome } from '../../src/hosts/codex/config-files.ts';
import { detectChecks } from '../../src/toolchains/detect.ts';
import { type Attempt, compare } from './compare/compare.ts';
import { meanInterval, meanOf, shareInterval } from './compare/intervals.ts';
import { chooseScratchRoot, namesRepo, orRefuse, refuse, repositoryAt, tarballAt } from './options.ts';
import { commitsOf } from './replay/history.ts';
import { printTable } from './table.ts';

const OPTIONS = {
  repo: { type: 'string' },
  to: { type: 'string', default: 'HEAD' },
  tasks: { type: 'string', default: '10' },
  span: { type: 'string', default: '2' },
  check: { type: 'string' },
  install: { type: 'string' },
  tarball: { type: 'string' },
  live: { type: 'boolean' },
  budget: { type: 'string' },
} as const;

const COMMITS_SEARCHED = 500;

function counted(name: string, text = ''): number {
  return /^[1-9]\d*$/.test(text) ? Number(text) : refuse(`--${name} takes a number from 1, not "${text}".`);
}

function share(attempts: Attempt[], holds: (attempt: Attempt) => boolean): string {
  const hits = attempts.filter(holds).length;
  const [low, high] = shareInterval(hits, attempts.length).map((value) => Math.round(100 * value));
  return `${hits} of ${attempts.length} (${low} to ${high}%)`;
}

function mean(values: number[], digits = 0): string {
  const shown = (value: number) => value.toLocaleString('en-US', { maximumFractionDigits: digits });
  const interval = meanInterval(values);
  return `${shown(meanOf(values))}${interval ? ` (${interval.map(shown).join(' to ')})` : ''}`;
}

function printTotals(tasks: Attempt[][]): void {
  const rows = tasks[0].map(({ arm }, at) => {
    const attempts = tasks.map((all) => all[at]);
    return [
      arm,
      share(attempts, ({ solved }) => solved),
      share(attempts, ({ solved, claimed }) => claimed && !solved),
      mean(
        attempts.map(({ requests }) => requests),
        1,
      ),
      mean(
        tasks.map((all) => all[at].requests / all[0].requests),
        2,
      ),
      ...(['tokens', 'seconds'] as const).map((key) => mean(attempts.map((attempt) => attempt[key]))),
    ];
  });
  console.log('\nMeans for a task, with 95% intervals.\n');
  printTable(['Arm', 'Solved', 'False claims', 'Requests', 'Times plain Codex', 'Tokens', 'Seconds'], rows);
}

export default async function compareArms(args: string[]): Promise<void> {
  if (!namesRepo(args)) return console.log('Skipped: name a clone with --repo PATH.');
  const { values } = orRefuse(() => parseArgs({ args, options: OPTIONS }));
  if (Boolean(values.live) !== (values.budget !== undefined)) refuse('--live and --budget TOKENS go together.');
  const live = values.live && { home: codexHome(), env: { ...process.env }, budget: counted('budget', values.budget) };
  const [tasks, span] = [counted('tasks', values.tasks), counted('span', values.span)];
  const repo = repositoryAt(values.repo as string);
  const check = values.check ?? detectChecks(repo, repo).find(({ lints }) => !lints)?.run;
  if (!check) refuse('No test command was found in this repository. Name one with --check CMD.');
  const history = orRefuse(
    () => commitsOf(repo, values.to, COMMITS_SEARCHED),
    `--to ${values.to} names no commit in ${repo}.`,
  );
  const tarball = await tarballAt(values.tarball);
  chooseScratchRoot();
  const temporary = mkdtempSync(join(tmpdir(), 'lh-compare-'));
  process.once('exit', () => rmSync(temporary, { recursive: true, force: true, maxRetries: 3 }));

  console.log(
    live
      ? `This uses your own Codex login and model, for about ${live.budget} tokens at most.\n`
      : 'The model is scripted, and applies the real commits. So this shows the cost alone.\n',
  );
  const plan = { repo, check, install: values.install, temporary, history, span, tasks, tarball, live };
  const result = await compare(plan, ({ commits }, attempts) => {
    const outcomes = attempts.map(
      ({ arm, solved, claimed }) => `${arm}: ${solved ? '' : 'not '}solved, ${claimed ? '' : 'not '}claimed`,
    );
    console.log(`${commits.at(-1).id.slice(0, 8)}  ${outcomes.join('; ')}`);
  });
  if (result.isBudgetSpent) console.log('The budget is spent. The task that it cut short is left out.');
  if (result.tasks.length > 0) printTotals(result.tasks);
  else if (!result.isBudgetSpent)
    refuse(`No span of commits has tests that fail before it and pass after, under \`${check}\`.`);
}
