// Each check in a plain shell and under the kit: `npm run bench -- same --repo PATH`. See docs/reference/benchmarks.md.
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { CLONE_OPTIONS, chooseScratchRoot, namesRepo, orRefuse, repositoryAt, tarballAt } from './options.ts';
import { compareIn } from './same/same.ts';
import { printTable } from './table.ts';

const OPTIONS = { ...CLONE_OPTIONS, repo: { type: 'string', multiple: true } } as const;
const SHOWN = 10;

export default async function same(args: string[]): Promise<void> {
  if (!namesRepo(args)) return console.log('Skipped: name one or more clones with --repo PATH.');
  const { values } = orRefuse(() => parseArgs({ args, options: OPTIONS }));
  const repos = (values.repo ?? []).map(repositoryAt);
  const plan = { tarball: await tarballAt(values.tarball), checks: values.check ?? [], install: values.install };
  chooseScratchRoot(values.keep);
  console.log('This runs the checks of each repository in a scratch clone, once with NO sandbox.\n');

  const rows = [];
  for (const repo of repos) {
    const { clone, checks, named } = await compareIn(repo, plan);
    for (const { run, shell, kit, compared, differences } of checks) {
      const seconds = (side) => `exit ${side.exitCode ?? 'none'}, ${side.seconds.toFixed(0)} s`;
      rows.push([basename(repo), run, seconds(shell), seconds(kit), compared, differences.length]);
      for (const difference of differences.slice(0, SHOWN)) console.log(`${basename(repo)}: ${run}: ${difference}`);
    }
    for (const finding of named) console.log(`${basename(repo)}: doctor says: ${finding}`);
    if (values.keep) console.log(`The scratch clone is kept: ${clone}`);
  }
  console.log();
  printTable(['Repository', 'Check', 'Shell', 'Kit', 'Compared', 'Differences'], rows);
  if (rows.some((row) => row.at(-1) > 0)) process.exitCode = 1;
}
