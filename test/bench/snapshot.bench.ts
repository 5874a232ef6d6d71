// A snapshot against `git status` in the same repository. Options: --files 10000,100000 --repeats 11
import { execFile } from 'node:child_process';
import { appendFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { keep } from '../../src/git/checkpoints.ts';
import { findRepository } from '../../src/git/repository.ts';
import { snapshot } from '../../src/git/snapshot.ts';
import { Fixture } from '../support/fixture.ts';
import { median, printTable, timed, within } from './table.ts';

const AIM = 2;
const nameOf = (n: number) => `packages/p${Math.floor(n / 1000)}/src/m${Math.floor(n / 20) % 50}/file${n}.js`;

function repositoryOf(size: number): Fixture {
  const fixture = new Fixture({ '.gitignore': 'node_modules/\n*.log\n' });
  // A thousand different contents, so that making the repository does not take most of the run.
  fixture.write(Object.fromEntries(Array.from({ length: size }, (_, n) => [nameOf(n), `// ${n % 1000}\n`.repeat(20)])));
  fixture.git('config', 'gc.auto', '0');
  fixture.commit();
  return fixture;
}

async function measure(size: number, repeats: number): Promise<(string | number)[][]> {
  const fixture = repositoryOf(size);
  const repo = await findRepository(fixture.repo);
  const status = () => promisify(execFile)('git', ['status', '--porcelain'], { cwd: fixture.repo, env: fixture.env });
  // Git reads files again that are as young as its index, which would slow `git status` down.
  await sleep(1100);
  await status();
  let base = '';
  const first = await timed(async () => {
    base = (await snapshot(repo)).tree;
  });
  await keep(repo, base, { run: 'bench', label: 'baseline' });
  const take = () => snapshot(repo, base);
  let edits = 0;
  const edit = () => {
    edits += 1;
    for (const n of [7, size >> 1, size - 1]) appendFileSync(fixture.path(nameOf(n)), `// ${edits}\n`);
    fixture.write({ [`packages/p0/new${edits}.js`]: `// ${edits}\n` });
  };

  const rows: (string | number)[][] = [];
  for (const [name, change] of [
    ['nothing changed', () => {}],
    ['3 files edited, 1 new', edit],
  ] as const) {
    const times = { status: [] as number[], snapshot: [] as number[] };
    for (let turn = 0; turn <= repeats; turn += 1) {
      change();
      times.status.push(await timed(status));
      times.snapshot.push(await timed(take));
    }
    const [theirs, ours] = [median(times.status.slice(1)), median(times.snapshot.slice(1))];
    rows.push([size, name, theirs.toFixed(0), ours.toFixed(0), (ours / theirs).toFixed(2), within(ours / theirs, AIM)]);
  }
  rmSync(fixture.dir, { recursive: true });
  return [...rows, [size, 'the first snapshot', '', first.toFixed(0), '', '']];
}

export default async function (options: string[]): Promise<void> {
  const { values } = parseArgs({
    args: options,
    strict: false,
    options: { files: { type: 'string', default: '10000,100000' }, repeats: { type: 'string', default: '11' } },
  });
  const rows = [];
  for (const size of String(values.files).split(','))
    rows.push(...(await measure(Number(size), Number(values.repeats))));
  printTable(['Files', 'Case', 'git status, ms', 'Snapshot, ms', 'Ratio', `Within ${AIM} times`], rows);
}
