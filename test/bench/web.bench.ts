// The workbench with a short run against a long one, and with a small diff against a huge one.
import { parseArgs } from 'node:util';
import { Fixture } from '../support/fixture.ts';
import { sketchRun } from '../support/sketched-run.ts';
import { CHROMIUM, launchBrowser, spawnWeb, visit } from '../support/workbench.ts';
import { median, printTable } from './table.ts';

const SIZES = [
  { rounds: 10, files: 3, lines: 1000 },
  { rounds: 1000, files: 3000, lines: 200_000 },
];

async function prepare({ rounds, files, lines }: (typeof SIZES)[number]) {
  const text = (word: string) =>
    Array.from({ length: lines / 2 }, (_, at) => `const v${at} = ${word}(${at});\n`).join('');
  const fixture = new Fixture({ 'a.js': text('old') });
  const run = await sketchRun(fixture);
  const sketches = Array.from({ length: rounds - 1 }, (_, at) => ({
    step: `Port module ${at} to the new interface, and keep its tests passing`,
    claim: 'I ported the module and ran its tests. '.repeat(20),
    ...(at % 10 === 5 && { failure: 'a test that passed now fails', log: 'AssertionError\n'.repeat(100) }),
    tests: { passed: 200 + at },
  }));
  const others = Array.from({ length: files - 1 }, (_, at) => [`src/${at}.js`, `export const n = ${at};\n`]);
  await run.rounds(...sketches, { files: { 'a.js': text('now'), ...Object.fromEntries(others) } });
  return { fixture, run, rounds };
}

export default async function web(options: string[]): Promise<void> {
  if (!CHROMIUM) return console.log('Skipped: there is no `chromium` on PATH.');
  const { values } = parseArgs({ args: options, options: { repeats: { type: 'string', default: '7' } } });
  const cases = await Promise.all(SIZES.map(prepare));
  const browser = await launchBrowser();
  const times = new Map<string, number[][]>();

  for (let repeat = 0; repeat < Number(values.repeats); repeat++) {
    for (const [side, { fixture, run, rounds }] of cases.entries()) {
      const time = async (name: string, work: () => Promise<unknown>) => {
        const began = performance.now();
        await work();
        if (!times.has(name)) times.set(name, [[], []]);
        times.get(name)?.[side]?.push(performance.now() - began);
      };
      // A new server each time, so that no figure is of a warm cache unless it says so.
      const server = await spawnWeb(fixture);
      const { page } = await visit(browser, 'about:blank');
      const drawn = (selector: string) =>
        page.waitForFunction((wanted) => document.querySelector(wanted), selector, { polling: 'raf' });
      await time('Open the page, until the timeline is drawn', () =>
        page.goto(server.address).then(() => drawn('.round')),
      );
      for (let poll = 0; poll < 20; poll++) await time('A poll when nothing has changed', () => server.get('overview'));
      await run.record({ type: 'delivered' });
      await time('A poll and the run, after a new event', () =>
        server.get('overview').then(() => server.get(`runs/${run.id}`)),
      );
      await time('Open the last round, until its files are listed', async () => {
        await page.evaluate(`location.hash = '#/runs/${run.id}/rounds/${rounds}'`);
        await drawn('.amounts');
      });
      await time('Unfold its largest file, until lines are drawn', async () => {
        await page.evaluate(`document.querySelector('[aria-label=Changes] summary').click()`);
        await drawn('.line.deleted');
      });
      await page.close();
      await server.close();
    }
  }
  await browser.close();

  const heads = SIZES.map(({ rounds, files, lines }) => `${rounds} rounds, ${files} files, ${lines} lines (ms)`);
  const rows = [...times].map(([name, sides]) => {
    const [small = 0, large = 0] = sides.map(median);
    return [name, small.toFixed(1), large.toFixed(1), (large / small).toFixed(1)];
  });
  printTable(['Median of', ...heads, 'Ratio'], rows);
}
