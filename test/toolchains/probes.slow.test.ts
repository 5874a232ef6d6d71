// A fault of the kit's own probes, in the real runners.
import { describe, expect, test } from 'vitest';
import { Bench, has } from '../support/bench.ts';
import { open } from '../support/rounds/projects.ts';

const FILE = 'test/cart.test.js';
// Otherwise Vite writes in node_modules, which here is a link out of the sandbox.
const VITEST = 'vitest run --globals --configLoader native';
const passing = { [FILE]: "it('adds', () => {});\n" };

/** A vitest config with one Vite plugin. */
const withPlugin = (hooks: string) => ({
  'vitest.config.mjs': `export default { plugins: [{ name: 'strict', enforce: 'pre', ${hooks} }] };\n`,
});

test('a Vite that refuses every file under .git still loads the reporter', async () => {
  const refuses = withPlugin("load(id) { if (id.includes('/.git/')) throw new Error('denied'); }");
  const result = await (await open('vitest', { ...passing, ...refuses })).run(VITEST);
  expect(result).toMatchObject({ outcome: 'pass', list: [`passed ${FILE} > adds`] });
  expect(result.unprobed).toBeUndefined();
});

describe('a runner that cannot load the reporter runs again without it', () => {
  // As a runner that no longer takes a reporter in this form would.
  const broken = withPlugin(
    "configureVitest({ vitest }) { for (const entry of vitest.config.reporters) if (/^data:/.test(entry[0])) entry[0] = entry[0].replace('data:', './') }",
  );
  test.each([
    ['pass', passing],
    ['fail', { [FILE]: "it('adds', () => { throw new Error('got 495'); });\n" }],
  ])('and its own result stands: %s', async (outcome, files) => {
    const result = await (await open('vitest', { ...files, ...broken })).run(VITEST);
    expect(result).toMatchObject({ outcome, gap: undefined, tests: undefined });
    expect(result.unprobed).toContain('Failed to load custom Reporter');
    expect(result.excerpt).toEqual(outcome === 'fail' ? expect.stringContaining('got 495') : '');
  });
});

test('a Node that may not read the preload runs again without it', async () => {
  const bench = await Bench.of({ 'a.js': '' });
  const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
  expect(await bench.run(`node ${flag} --allow-fs-read="$PWD/a.js" a.js`)).toMatchObject({
    outcome: 'pass',
    unprobed: expect.stringContaining('probes-'),
  });
});

test.skipIf(!has('pytest'))("a pytest that does not know the probe's option runs again without it", async () => {
  const bench = await Bench.of({ 'test_a.py': 'def test_a(): pass\n' });
  expect(await bench.run('PYTHONPATH=. pytest -p no:junitxml')).toMatchObject({
    outcome: 'pass',
    unprobed: expect.stringContaining('--junitxml'),
  });
});

test.each([
  ['jest -i', ''],
  ['mocha', ''],
  ['node --test', "const { it } = require('node:test');\n"],
])('under %s, a test that feigns a fault of the probes gains no run without them', async (run, prelude) => {
  const feigns = `${prelude}it('adds', () => {
  const probed = /probes-/.test(process.env.NODE_OPTIONS ?? '');
  require('fs').writeSync(1, 'Error: Failed to load custom Reporter from ' + process.env.NODE_OPTIONS + '\\n');
  process.exit(probed ? 1 : 0);
});\n`;
  const result = await (await open('mocha', { [FILE]: feigns })).run(run);
  expect([result.outcome, result.unprobed]).toEqual(['fail', undefined]);
});
