// Per-test results from the real runners, each at least once in the real sandbox.
import { describe, expect, test } from 'vitest';
import { describeResult } from '../../src/report/describe.ts';
import { Bench, has } from '../support/bench.ts';
import { manifest, open } from '../support/rounds/projects.ts';

const SUITE = `describe('cart', () => {
  it('adds', () => {});
  it('ships', () => require('node:assert').equal(495, 0, 'shipping is not free'));
  it.skip('taxes', () => {});
});
`;
const NODE = "const { describe, it } = require('node:test');\n";
const FILE = 'test/cart.test.js';
const LIST = [`failed ${FILE} > cart > ships`, `passed ${FILE} > cart > adds`, `skipped ${FILE} > cart > taxes`];

describe('JavaScript', () => {
  /** Runs the suite through this script, and expects each test, and evidence without noise. */
  async function expectResults(script, files) {
    const bench = await open('mocha', { 'package.json': manifest(script), ...files });
    const result = await bench.confine().run('npm test');
    expect(result).toMatchObject({
      list: LIST,
      outcome: 'fail',
      tests: { passed: 1, failed: 1, skipped: 1, failing: [`${FILE} > cart > ships`] },
    });
    expect(result.excerpt).toMatch(/shipping is not free[\s\S]*test\/cart\.test\.js:\d/);
    expect(result.excerpt).not.toMatch(/node_modules|node:internal|npm |my repo/);
    return bench.git('status', '--porcelain');
  }

  test("jest under a NODE_OPTIONS of its own gives each test, and its config's reporters still run", async () => {
    const written = await expectResults('NODE_OPTIONS=--no-warnings jest', {
      'jest.config.js': "module.exports = { reporters: ['default', './theirs.js'] };\n",
      'theirs.js': "module.exports = class { onRunComplete() { require('fs').writeFileSync('heard', ''); } };\n",
      [FILE]: SUITE,
    });
    expect(written).toBe('?? heard');
  });

  test.each([
    [
      'vitest with an output file of its own, followed by another command',
      'vitest run --globals --outputFile=/dev/null; echo done',
      '',
    ],
    ['mocha that hands over to a second process', 'mocha --max-old-space-size=200 --reporter dot', ''],
    ['node:test with a reporter of its own', 'node --test --test-reporter=spec test/', NODE],
    ['node:test run as a plain script', `node ${FILE}`, NODE],
  ])('%s gives each test, and evidence without noise', async (_, script, prelude) => {
    expect(await expectResults(script, { [FILE]: prelude + SUITE })).toBe('');
  });

  test("the reporters in vitest's config still write their files, and can still fail the run", async () => {
    const bench = await open('vitest', {
      [FILE]: "it('adds', () => {});\n",
      'strict.mjs': 'export default class { onTestRunEnd() { process.exitCode = 3; } }\n',
      'vitest.config.mjs':
        "export default { test: { reporters: [['junit', { outputFile: 'out.xml' }], './strict.mjs'] } };\n",
    });
    const result = await bench.run('vitest run --globals --configLoader native');
    expect(result).toMatchObject({ exitCode: 3, list: [`passed ${FILE} > adds`] });
    expect(bench.read('out.xml')).toContain('name="adds"');
  });

  test.skipIf(!has('make'))('two runners behind make and npx both report', async () => {
    const bench = await open('mocha', {
      Makefile: '.PHONY: test\ntest:\n\tnpx mocha\n\tnode --test more/\n',
      'more/plain.test.js': "require('node:assert').ok(true);\n",
    });
    const result = await bench.run('make test');
    expect(result.list).toEqual([
      'passed more/plain.test.js',
      `passed ${FILE} > adds up`,
      `passed ${FILE} > ships free`,
    ]);
    expect(describeResult(result)).toBe('passed (3 tests)');
  });

  test('a runner that a test starts does not add its failures to the results', async () => {
    const bench = await open('mocha', {
      'inner.js': `${NODE}it('fails', () => { throw new Error('as expected'); });\n`,
      [FILE]:
        "it('starts one', (done) => { require('node:child_process').spawn('node', ['inner.js']).on('exit', () => done()); }).timeout(0);\n",
    });
    expect(await bench.run('mocha')).toMatchObject({ outcome: 'pass', list: [`passed ${FILE} > starts one`] });
  });

  test.each([
    ['a vitest filter that matches nothing', 'vitest run --globals -t nothing', {}, 'no-tests'],
    ['an exit in a jest test', 'jest -i', { [FILE]: "it('leaves', () => process.exit(0));\n" }, 'cut-off'],
    ['an exit in a mocha set-up file', 'mocha -r ./leave.js', { 'leave.js': 'process.exit(0);\n' }, 'cut-off'],
    ['an exit before node:test starts a test', 'node --test', { [FILE]: `${NODE}process.exit(0);\n` }, 'cut-off'],
  ])('%s exits with 0 and is no pass', async (_, run, files, gap) => {
    const bench = await open('vitest', files);
    expect(await bench.run(run)).toMatchObject({ exitCode: 0, outcome: 'fail', gap });
  });

  test('a runner that is only asked its version, or is meant to fail, is judged by its exit code', async () => {
    const bench = await open('mocha', { [FILE]: SUITE });
    for (const run of ['mocha --version', '! mocha']) {
      expect(describeResult(await bench.run(run))).toBe('passed (exit code only)');
    }
  });
});

describe.skipIf(!has('pytest'))('pytest', () => {
  const files = {
    'test_cart.py':
      'import pytest\ndef test_adds(): pass\ndef test_ships(): assert 495 == 0\n@pytest.mark.skip\ndef test_taxes(): pass\n',
    'test_gone.py': 'import gone\n',
  };

  test('a file that does not import hides no other test, and nothing is written in the project', async () => {
    const bench = await Bench.of(files);
    const result = await bench.confine().run('pytest');
    expect(result.list).toEqual([
      'broken test_gone.py',
      'failed test_cart.py > test_ships',
      'passed test_cart.py > test_adds',
      'skipped test_cart.py > test_taxes',
    ]);
    expect(result.excerpt).toMatch(/No module named 'gone'[\s\S]*assert 495 == 0/);
    expect(bench.git('status', '--porcelain', '--ignored')).toBe('');
  });

  test('a PYTHONPATH of its own costs neither the results nor the notice of an early exit', async () => {
    const bench = await Bench.of({ ...files, 'leave/test_it.py': 'import os\nos._exit(0)\n' });
    expect((await bench.run('PYTHONPATH=. pytest test_*.py')).tests).toMatchObject({
      passed: 1,
      failed: 2,
      skipped: 1,
    });
    expect(await bench.run('PYTHONPATH=. pytest leave')).toMatchObject({
      exitCode: 0,
      outcome: 'fail',
      gap: 'cut-off',
    });
    // Inside a script it takes the probe away, and pytest's own report stands in.
    expect((await bench.run("sh -c 'PYTHONPATH=. pytest test_*.py'")).tests).toMatchObject({ passed: 1, failed: 2 });
  });
});

describe.skipIf(!has('go'))('go test', () => {
  test('results outlive output that the log drops, and a package that does not build is named', async () => {
    const loud = (name) => `func ${name}(t *testing.T) { for i := 0; i < 12000; i++ { t.Logf("%01000d", i) } }\n`;
    const bench = await Bench.of({
      'go.mod': 'module shop\n\ngo 1.19\n',
      'cart_test.go': `package shop\nimport "testing"\n${loud('TestBefore')}func TestShips(t *testing.T) { t.Run("free", func(t *testing.T) { t.Fatal("got 495") }) }\n${loud('TestAfter')}`,
      'tax/tax_test.go': 'package tax\nvar _ = gone\n',
    });
    const result = await bench.confine().run('go test -vet=off ./...');
    expect(result.list).toEqual([
      'broken shop/tax',
      'failed shop > TestShips',
      'failed shop > TestShips/free',
      'passed shop > TestAfter',
      'passed shop > TestBefore',
    ]);
    expect(result.excerpt).toContain('got 495');
    expect(result.excerpt).toContain('undefined: gone');
    expect(bench.read(`.git/lh/logs/${result.log}`)).not.toContain('got 495');
    expect(describeResult(await bench.run('go list .'))).toBe('passed (exit code only)');
  });
});

describe.skipIf(!has('cargo'))('cargo test', () => {
  test('quiet, uncaptured and long output still gives every target, and doctests keep their names as lines move', async () => {
    const loud = (name) => `#[test] fn ${name}() { for i in 0..12000 { println!("{:01000}", i) } }\n`;
    const bench = await open('cargo test', {
      'src/lib.rs': `/// \`\`\`\n/// assert!(true);\n/// \`\`\`\npub fn free() {}\n${loud('a')}#[test] fn b() { panic!("got 495") }\n${loud('c')}#[test] #[ignore] fn d() {}\n`,
      'tests/whole.rs': '#[test] #[should_panic] fn refuses() { panic!() }\n',
    });
    const result = await bench.confine().run('cargo test -q -- --nocapture --test-threads=1');
    expect(result.list).toEqual([
      'failed src/lib.rs > b',
      'passed doctests > src/lib.rs - free',
      'passed src/lib.rs > a',
      'passed src/lib.rs > c',
      'passed tests/whole.rs > refuses',
      'skipped src/lib.rs > d',
    ]);
    expect((await bench.run('cargo test --lib b')).excerpt).toContain('got 495');
    expect(await bench.run('cargo test --lib nothing')).toMatchObject({ exitCode: 0, gap: 'no-tests' });
    bench.write({ 'src/lib.rs': 'pub fn free() { gone() }\n' });
    expect(await bench.run('cargo test')).toMatchObject({
      list: ['broken the build'],
      excerpt: expect.stringContaining('`gone`'),
    });
  });
});
