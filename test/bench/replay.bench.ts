// A repository's own history as rounds: `npm run bench -- replay --repo PATH`. See docs/replay.md.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { packedTarball } from '../support/package.ts';
import { commitsOf, git } from './replay/history.ts';
import { type Plan, type Replay, replay } from './replay/replay.ts';
import { printRow, printTotals, totalsOf } from './replay/report.ts';

const OPTIONS = {
  repo: { type: 'string' },
  commits: { type: 'string', default: '30' },
  to: { type: 'string', default: 'HEAD' },
  tarball: { type: 'string' },
  check: { type: 'string', multiple: true },
  out: { type: 'string' },
  oracle: { type: 'string' },
  quick: { type: 'boolean' },
  keep: { type: 'boolean' },
} as const;

/** npm runs a script in the package's folder, and a path was typed where npm was started. */
const typed = (path: string) => resolve(process.env.INIT_CWD ?? '.', path);

function refuse(problem: string): never {
  console.error(problem);
  process.exit(2);
}

function orRefuse<T>(read: () => T, problem?: string): T {
  try {
    return read();
  } catch (error) {
    return refuse(problem ?? (error as Error).message);
  }
}

function historyOf(path: string, to: string, count: string): Pick<Plan, 'repo' | 'commits'> {
  if (!/^[1-9]\d*$/.test(count)) refuse(`--commits takes a number from 1, not "${count}".`);
  const top = () => realpathSync(git(typed(path), ['rev-parse', '--show-toplevel']).trimEnd());
  const repo = orRefuse(top, `--repo ${path} is not a git clone with a working tree.`);
  const all = orRefuse(() => commitsOf(repo, to, Number(count)), `--to ${to} names no commit in ${repo}.`);
  const commits = all.filter(({ changes }) => changes.length > 0);
  if (commits.length === 0) refuse(`No commit up to ${to} has both a parent and a change to replay.`);
  if (commits.length < all.length) console.log(`Left out, with no change to apply: ${all.length - commits.length}.`);
  return { repo, commits };
}

/** Not the usual hidden folder: a static file server under test refuses any path that has one in it. */
function chooseScratchRoot(keep: boolean): void {
  const root = realpathSync(mkdtempSync(join(homedir(), 'lh-replay-')));
  process.env.LH_TEST_SCRATCH = root;
  if (!keep) process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
}

export default async function replayHistory(args: string[]): Promise<void> {
  // Without --repo, the options are those of another benchmark.
  if (!args.some((arg) => /^--repo(=|$)/.test(arg))) return console.log('Skipped: name a clone with --repo PATH.');
  const { values } = orRefuse(() => parseArgs({ args, options: OPTIONS }));
  const history = historyOf(values.repo as string, values.to, values.commits);
  if (values.tarball && !existsSync(typed(values.tarball))) refuse(`--tarball ${values.tarball} does not exist.`);
  const tarball = values.tarball ? typed(values.tarball) : await packedTarball();
  const out = values.out && typed(values.out);
  const oracleFile = values.oracle ? typed(values.oracle) : out && `${out.replace(/\.json$/, '')}.oracle.json`;
  chooseScratchRoot(values.keep ?? false);

  // Unlike a signal, an exit ends the oracle's command and removes the scratch clones.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

  const save = (result: Replay) => {
    if (!out) return;
    mkdirSync(dirname(out), { recursive: true });
    writeFileSync(out, `${JSON.stringify({ repo: history.repo, totals: totalsOf(result), ...result }, null, 2)}\n`);
  };
  console.log(
    `This runs the tests of ${history.repo} in scratch clones, in Codex's sandbox; the oracle's have the network.\n`,
  );
  const plan = { ...history, tarball, checks: values.check ?? [], oracleFile, quick: values.quick };
  const result = await replay(plan, (row, soFar) => {
    printRow(row);
    save(soFar);
  });
  save(result);
  printTotals(result);
  if (values.keep) console.log(`\nThe scratch clone is kept: ${result.clone}`);
}
