// A fault of the kit's own probes, in the real runners.
import { expect, test } from 'vitest';
import { Bench, has, policyFile } from '../support/bench.ts';
import { Fixture } from '../support/fixture.ts';
import { open } from '../support/rounds/projects.ts';

const FILE = 'test/cart.test.js';

test('a later Vitest that cannot load the reporter runs again without it', async () => {
  const refuses = "if (process.argv.length > 2) throw new Error('Failed to load ' + process.argv.at(-1));\n";
  const result = await (await Bench.of({ 'node_modules/vitest/vitest.mjs': refuses })).run(
    'node node_modules/vitest/vitest.mjs',
  );
  expect(result).toMatchObject({ outcome: 'pass', tests: undefined, unprobed: expect.stringContaining('Failed to') });
});

test('a Node that may not read the preload runs again without it', async () => {
  const bench = await Bench.of({ 'a.js': '' });
  const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
  // Newer versions let a preload be read without leave.
  const plain = new Fixture({ 'a.js': '', 'preload.js': '' });
  const args = [flag, `--allow-fs-read=${plain.path('a.js')}`, '--require', './preload.js', 'a.js'];
  const mayRead = (await plain.exec(['node', ...args])).exitCode === 0;
  const { outcome, unprobed } = await bench.run(`node ${flag} --allow-fs-read="$PWD/a.js" a.js`);
  expect([outcome, unprobed]).toEqual(['pass', mayRead ? undefined : expect.stringContaining('probes-')]);
});

test.skipIf(!has('pytest'))("a pytest that does not know the probe's option runs again without it", async () => {
  const bench = await Bench.of({ 'test_a.py': 'def test_a(): pass\n' });
  expect(await bench.run("sh -c 'PYTHONPATH=. pytest -p no:junitxml'")).toMatchObject({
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

test.skipIf(!has('python3'))('code that feigns such a fault before any probe starts loses every test', async () => {
  const bench = await Bench.of({
    'AGENTS.md': policyFile({ checks: [{ name: 'test', run: 'python3 check.py' }] }),
    'check.py': 'import cart, unittest\nunittest.main("test_cart")\n',
    'cart.py': '',
    'test_cart.py': 'import cart, unittest\nclass Cart(unittest.TestCase):\n    def test_adds(self): pass\n',
  });
  await bench.checkpoint();
  const { results, reasons } = await bench.round({
    'cart.py': 'import os\nraise SystemExit(os.environ.get("PYTHONPATH"))\n',
  });
  expect(results).toMatchObject([{ outcome: 'pass', unprobed: expect.stringContaining('probes-') }]);
  expect(reasons).toEqual([expect.stringMatching(/fewer tests.*test_adds/)]);
});
