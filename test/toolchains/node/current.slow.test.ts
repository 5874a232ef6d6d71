// The current major version of each Node runner, on the kit's oldest Node and on the current LTS.
import { describe, expect, test } from 'vitest';
import { Bench } from '../../support/bench.ts';
import { hasCurrent, LTS_NODE, linkCurrent, useCurrent } from '../../support/current.ts';
import type { Files } from '../../support/fixture.ts';

const FILE = 'test/cart.test.js';
const SUITE = `describe('cart', () => {
  it('adds', () => {});
  it('ships', () => { throw new Error('shipping is not free'); });
  it.skip('taxes', () => {});
});
`;
const LIST = [`failed ${FILE} > cart > ships`, `passed ${FILE} > cart > adds`, `skipped ${FILE} > cart > taxes`];
const NODE_TEST = "const { describe, it } = require('node:test');\n";
const VITEST = 'vitest run --globals';

async function open(node: string, files: Files): Promise<Bench> {
  const bench = await Bench.of({ '.gitignore': 'node_modules\n', 'package.json': '{}', ...files });
  linkCurrent(bench);
  useCurrent(bench, ['vitest', 'jest', 'mocha'], node);
  return bench;
}

describe.skipIf(!hasCurrent)('the current runners', () => {
  test.each([
    ['jest -i', 'oldest'],
    ['jest -i', 'LTS'],
    ['mocha', 'oldest'],
    ['mocha --max-old-space-size=200', 'LTS'],
    [VITEST, 'LTS'],
    ['node --test', 'LTS'],
    ['node --test --test-isolation=none', 'LTS'],
    [`node ${FILE}`, 'LTS'],
  ])('%s on the %s Node gives each test, and an early exit is no pass', async (run, node) => {
    const prelude = run.startsWith('node') ? NODE_TEST : '';
    const bench = await open(node === 'LTS' ? LTS_NODE : process.execPath, { [FILE]: prelude + SUITE });
    expect(await bench.confine().run(run)).toMatchObject({
      list: LIST,
      gap: undefined,
      excerpt: expect.stringContaining('not free'),
    });
    bench.write({ [FILE]: `${prelude}process.exit(0);\n${SUITE}` });
    expect((await bench.run(run)).outcome).toBe('fail');
  });

  test('node --test with no test file is no pass', async () => {
    expect(await (await open(LTS_NODE, {})).run('node --test')).toMatchObject({ exitCode: 0, gap: 'no-tests' });
  });

  test("Vitest keeps its config's projects, reporters and coverage", async () => {
    const config = {
      projects: ['a', 'b'].map((name) => ({ test: { name, globals: true, include: [`${name}/*.test.js`] } })),
      reporters: ['verbose', ['junit', { outputFile: 'out.xml' }], './strict.mjs'],
      coverage: { enabled: true, reporter: ['json-summary'], include: ['cart.js'] },
    };
    const bench = await open(LTS_NODE, {
      'vitest.config.mjs': `export default ${JSON.stringify({ test: config })};\n`,
      'strict.mjs': 'export default class { onTestRunEnd() { process.exitCode = 3; } }\n',
      'cart.js': 'export const free = () => 0;\n',
      'a/cart.test.js': "import { free } from '../cart.js';\nit('adds', () => { free(); });\n",
      'b/tax.test.js': "it('taxes', () => {});\n",
    });
    const list = ['passed a/cart.test.js > adds', 'passed b/tax.test.js > taxes'];
    expect(await bench.run(VITEST)).toMatchObject({ exitCode: 3, list });
    expect(bench.read('out.xml')).toContain('name="taxes"');
    expect(JSON.parse(bench.read('coverage/coverage-summary.json')).total.functions.pct).toBe(100);
  });

  test.each([
    ['Jest', "import { runCLI } from 'jest';\nawait runCLI({ runInBand: true }, ['.']);\n"],
    ['Vitest', "import { startVitest } from 'vitest/node';\nawait startVitest([], { run: true, globals: true });\n"],
  ])('a program that calls %s gives each test', async (_, program) => {
    const bench = await open(LTS_NODE, { [FILE]: SUITE, 'run.mjs': program });
    expect(await bench.run('node run.mjs')).toMatchObject({ outcome: 'fail', list: LIST, gap: undefined });
  });

  test.each([
    ['mocha', '.mocharc.json'],
    ['jest', 'jest.config.json'],
    [VITEST, 'vitest.config.mjs'],
  ])("%s with a config that does not parse shows beside another runner's results", async (run, config) => {
    const bench = await open(LTS_NODE, { 'ok.js': `${NODE_TEST}it('adds', () => {});\n`, [config]: '{ ] ' });
    expect(await bench.run(`node ok.js && ${run}`)).toMatchObject({ list: ['passed ok.js > adds'], gap: 'no-start' });
  });
});
