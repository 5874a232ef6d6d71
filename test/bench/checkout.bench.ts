// What it costs to look at the ignored files, and to run a suite in a clean checkout. Options: --files 100000 --repeats 7
import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { sortOutside } from '../../src/audit/checkout/ignored.ts';
import { runInCheckout } from '../../src/audit/checkout/run.ts';
import { snapshot } from '../../src/git/snapshot.ts';
import { survey } from '../../src/workspace/ignored/survey.ts';
import { Bench } from '../support/bench.ts';
import { median, printTable, timed, within } from './table.ts';

const SUITE = { kind: 'check', name: 'test', run: 'node --test test/', dir: '', timeout: 600 } as const;
const SUITE_MS = 5000;
const SOURCE_FILES = 2000;

const filesOf = (size: number, nameOf: (n: number) => string) =>
  Object.fromEntries(Array.from({ length: size }, (_, n) => [nameOf(n), `// ${n}\n`.repeat(300)]));

export default async function checkoutCost(args: string[]): Promise<void> {
  const options = { files: { type: 'string', default: '100000' }, repeats: { type: 'string', default: '7' } } as const;
  const { values } = parseArgs({ args, options, strict: false });
  const [size, repeats] = [Number(values.files), Number(values.repeats)];
  const bench = await Bench.of({
    ...filesOf(SOURCE_FILES, (n) => `src/m${Math.floor(n / 20)}/file${n}.js`),
    '.gitignore': 'node_modules/\ndist/\n.env\n',
    'test/slow.test.js': `require('node:test').test('waits', () => new Promise((done) => setTimeout(done, ${SUITE_MS})));`,
  });
  // A hundred files a package, and ten a folder, as in an application's node_modules.
  bench.write(filesOf(size, (n) => `node_modules/p${Math.floor(n / 100)}/lib${Math.floor(n / 10) % 10}/file${n}.js`));
  bench.write({ '.env': 'PORT=1\n', 'dist/index.js': '' });
  const { auditor } = bench.confine();
  const { repo } = auditor.project;
  const { tree } = await snapshot(repo);
  const look = () => survey(repo, 'bench', 1);
  const first = await timed(look);

  /** The medians of several kinds of work that take turns. */
  async function medians(turns: number, ...works: (() => unknown)[]): Promise<number[]> {
    const times = works.map((): number[] => []);
    for (let turn = 0; turn < turns; turn++)
      for (const [at, work] of works.entries()) times[at]?.push(await timed(work));
    return times.map(median);
  }
  const find = (...tests: string[]) =>
    execFileSync('find', ['node_modules', ...tests], { cwd: repo.root, stdio: 'ignore' });
  const [listing, dating, looking] = await medians(repeats, find, () => find('-cnewer', '.env'), look);
  const checkout = { tree, ignored: sortOutside(repo.root, await look()).kept, version: '', paths: [] };
  const passing = (result) => {
    if (result?.outcome !== 'pass') throw new Error(`The generated suite fails: ${result?.excerpt}`);
  };
  const [here, clean] = await medians(
    3,
    async () => passing(await bench.run(SUITE.run)),
    async () => passing((await runInCheckout(auditor, checkout, [SUITE])).results?.[0]),
  );
  bench.leave();

  const ms = (value: number) => `${value.toFixed(0)} ms`;
  const beside = (name: string, other: number) => [
    `Looking at ${size} ignored files`,
    ms(looking),
    `${name}: ${ms(other)}`,
    `${(looking / other).toFixed(2)}×`,
    '1.5×',
    within(looking / other, 1.5),
  ];
  const allowed = Math.max(3000, here / 5);
  printTable(
    ['What', 'Takes', 'Beside', 'Ratio or extra', 'Aim', ''],
    [
      beside('`find -cnewer`', dating),
      beside('`find`, for names alone', listing),
      ['The first look, which reads them all', ms(first), '', '', '', ''],
      [
        `A suite in a clean checkout of ${SOURCE_FILES} files`,
        ms(clean),
        `in place: ${ms(here)}`,
        ms(clean - here),
        ms(allowed),
        within(clean - here, allowed),
      ],
    ],
  );
}
