// The kit's coverage of a span of commits, against the ecosystem's own tool, and what measuring costs.
// `--check CMD` runs the tests. `--reference CMD` runs them under that tool, and writes lcov, Cobertura or Go's profile to $OUT.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { gatherFacts } from '../../src/audit/gather.ts';
import { measured } from '../../src/audit/new-code/reach.ts';
import { isMissed } from '../../src/audit/new-code/statement.ts';
import { parsePolicy } from '../../src/config/policy.ts';
import { findProject } from '../../src/project/project.ts';
import { configureCommands } from '../../src/system/environment.ts';
import { traceOfFile } from '../../src/toolchains/formats/coverage-files.ts';
import { runCommand } from '../../src/workspace/run/command.ts';
import { enterEnvironment } from '../support/environment.ts';
import { scratch } from '../support/scratch.ts';
import { chooseScratchRoot, namesRepo, orRefuse, refuse, repositoryAt } from './options.ts';
import { scratchClone } from './replay/clone.ts';
import { median, printTable } from './table.ts';

const OPTIONS = {
  repo: { type: 'string' },
  commits: { type: 'string', default: '30' },
  to: { type: 'string', default: 'HEAD' },
  check: { type: 'string' },
  reference: { type: 'string' },
} as const;

/** Go's profile lists blocks. As lcov, a line has run if a block that goes on past its start has. */
function asLcov(text: string, module: string): string {
  if (!text.startsWith('mode: ')) return text;
  const blocks = [...text.matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/gm)];
  const rows = blocks.flatMap(([, file, from, to, hits]) => {
    const first = from === to ? Number(from) : Number(from) + 1;
    const lines = Array.from({ length: Number(to) - first + 1 }, (_, at) => `DA:${first + at},${hits}`);
    return [`SF:${file.slice(module.length + 1)}`, ...lines];
  });
  return rows.join('\n');
}

export default async function coverage(args: string[]): Promise<void> {
  if (!namesRepo(args)) return console.log('Skipped: name a clone with --repo PATH.');
  const { repo, commits, to, check, reference } = orRefuse(() => parseArgs({ args, options: OPTIONS })).values;
  if (!check || !reference) refuse('Give --check CMD and --reference CMD.');
  const original = repositoryAt(repo);
  console.log(`This runs the tests of ${original} in a scratch clone, with no sandbox.\n`);
  chooseScratchRoot();
  const clone = scratchClone(original, to, scratch());
  enterEnvironment(clone.env);
  configureCommands({});
  const project = await findProject(clone.repo);
  const auditor = { project, sandbox: (argv) => [...argv], logs: join(project.repo.privateDir, 'logs'), turn: null };
  const tree = clone.git('rev-parse', `HEAD~${commits}^{tree}`);
  const facts = await gatherFacts(auditor, {
    ...{ adopted: [], criteria: [], dir: '', scope: [], waivers: [], byproducts: [], branch: true },
    base: { tree, commit: tree, checks: [], measured: true },
    policy: parsePolicy(JSON.stringify({ checks: [check] })),
  });
  const statements = measured(facts, facts.code.sinceBase);

  const times: number[][] = [[], []];
  for (let turn = 0; turn < 6; turn++) {
    const { ms } = await runCommand(auditor, facts.results[0], { coverage: turn % 2 ? facts.code.lines : undefined });
    times[turn % 2].push(ms);
  }
  const OUT = join(scratch(), 'reference');
  await clone.exec(['sh', '-c', reference], { env: { OUT, CI: '1' }, timeout: 0 });
  const module = clone.exists('go.mod') ? /^module (\S+)/m.exec(clone.read('go.mod'))[1] : '';
  const theirs = traceOfFile(
    asLcov(readFileSync(OUT, 'utf8'), module),
    { root: clone.repo, lines: facts.code.lines },
    '',
  );

  // A tool that counts lines cannot tell apart two statements on one.
  const placeOf = ({ file, head }) => `${file.path}:${head[0]}`;
  const compared = statements.filter(
    (one) =>
      one.status !== 'unknown' &&
      theirs.lines[one.file.path]?.includes(one.head[0]) &&
      /^\s*$/.test(one.file.text.split('\n')[one.head[0] - 1].slice(0, one.head[1])),
  );
  const differing = compared.filter(
    (one) => isMissed(one) === theirs.ran[one.file.path].some(([line]) => line === one.head[0]),
  );
  for (const one of differing.slice(0, 30)) console.log(`${placeOf(one)}: the kit says ${one.status}`);
  const [plain, covered] = times.map(median);
  printTable(
    ['Changed statements', 'Run', 'No coverage', 'Compared', 'Differ', 'The check', 'With coverage'],
    [
      [
        statements.length,
        ...['run', 'unknown'].map((wanted) => statements.filter(({ status }) => status === wanted).length),
        ...[compared.length, differing.length],
        ...[`${(plain / 1000).toFixed(1)} s`, `${(covered / plain).toFixed(2)}×`],
      ],
    ],
  );
}
