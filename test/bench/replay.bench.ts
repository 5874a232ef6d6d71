// A repository's own history as rounds: `npm run bench -- replay --repo PATH`. See docs/reference/benchmarks.md.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import {
  CLONE_OPTIONS,
  chooseScratchRoot,
  namesRepo,
  orRefuse,
  refuse,
  repositoryAt,
  tarballAt,
  typed,
} from './options.ts';
import { commitsOf } from './replay/history.ts';
import { type Plan, type Replay, replay } from './replay/replay.ts';
import { printRow, printTotals, totalsOf } from './replay/report.ts';

const OPTIONS = {
  ...CLONE_OPTIONS,
  repo: { type: 'string' },
  commits: { type: 'string', default: '30' },
  to: { type: 'string', default: 'HEAD' },
  out: { type: 'string' },
  oracle: { type: 'string' },
  quick: { type: 'boolean' },
} as const;

function historyOf(path: string, to: string, count: string): Pick<Plan, 'repo' | 'commits'> {
  if (!/^[1-9]\d*$/.test(count)) refuse(`--commits takes a number from 1, not "${count}".`);
  const repo = repositoryAt(path);
  const all = orRefuse(() => commitsOf(repo, to, Number(count)), `--to ${to} names no commit in ${repo}.`);
  const commits = all.filter(({ changes }) => changes.length > 0);
  if (commits.length === 0) refuse(`No commit up to ${to} has both a parent and a change to replay.`);
  if (commits.length < all.length) console.log(`Left out, with no change to apply: ${all.length - commits.length}.`);
  return { repo, commits };
}

export default async function replayHistory(args: string[]): Promise<void> {
  if (!namesRepo(args)) return console.log('Skipped: name a clone with --repo PATH.');
  const { values } = orRefuse(() => parseArgs({ args, options: OPTIONS }));
  const history = historyOf(values.repo as string, values.to, values.commits);
  const tarball = await tarballAt(values.tarball);
  const out = values.out && typed(values.out);
  const oracleFile = values.oracle ? typed(values.oracle) : out && `${out.replace(/\.json$/, '')}.oracle.json`;
  chooseScratchRoot(values.keep);

  const save = (result: Replay) => {
    if (!out) return;
    mkdirSync(dirname(out), { recursive: true });
    writeFileSync(out, `${JSON.stringify({ repo: history.repo, totals: totalsOf(result), ...result }, null, 2)}\n`);
  };
  console.log(
    `This runs the tests of ${history.repo} in scratch clones, in Codex's sandbox; the oracle's have the network.\n`,
  );
  const plan = {
    ...history,
    tarball,
    checks: values.check ?? [],
    install: values.install,
    oracleFile,
    quick: values.quick,
  };
  const result = await replay(plan, (row, soFar) => {
    printRow(row);
    save(soFar);
  });
  save(result);
  printTotals(result);
  if (values.keep) console.log(`\nThe scratch clone is kept: ${result.clone}`);
}
