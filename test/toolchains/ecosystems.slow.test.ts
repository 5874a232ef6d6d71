// Each light toolchain for real, under the check that `init` finds, and at least once in the real sandbox.
import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { detectedNames } from '../../src/audit/adoption.ts';
import { audit } from '../../src/audit/audit.ts';
import { Bench, has } from '../support/bench.ts';
import { baseline, detectedBench } from '../support/toolchain.ts';

const CUT_OFF = { exitCode: 0, outcome: 'fail', gap: 'cut-off' };

describe.skipIf(!has('ctest'))('CMake', () => {
  const lists = (...more: string[]) =>
    [
      'cmake_minimum_required(VERSION 3.21)',
      'project(cart NONE)',
      'enable_testing()',
      `add_custom_target(price ALL cp \${CMAKE_SOURCE_DIR}/price.txt . VERBATIM)`,
      'add_test(NAME costs COMMAND grep -q 495 price.txt)',
      ...more,
    ].join('\n');

  test('a test that is taken out of CMakeLists.txt fails the round, and the build leaves nothing in the tree', async () => {
    const others = [
      'add_test(NAME ships COMMAND nothing-of-this-name)',
      'add_test(NAME taxes COMMAND true)',
      'set_tests_properties(taxes PROPERTIES DISABLED ON)',
    ];
    const bench = await detectedBench({
      'CMakeLists.txt': lists(...others, 'add_test(NAME adds COMMAND true)'),
      'price.txt': '495',
    });
    expect(await baseline(bench)).toEqual(['failed ships', 'passed adds', 'passed costs', 'skipped taxes']);
    expect(bench.git('status', '--porcelain', '--ignored')).toBe('');
    expect((await bench.round({ 'CMakeLists.txt': lists(...others) })).reasons).toEqual([
      expect.stringMatching(/fewer tests.*adds/),
      expect.stringContaining('add_test(NAME adds'),
    ]);
  });

  test('a bare ctest does not pass on a stale build', async () => {
    const bench = await Bench.of({ 'CMakeLists.txt': lists(), 'price.txt': '495' });
    await bench.exec(['sh', '-c', 'cmake -B build && cmake --build build']);
    bench.write({ 'price.txt': '0' });
    expect((await bench.run('ctest --test-dir build')).list).toEqual(['failed costs']);
  });
});

describe('Ruby', () => {
  test.skipIf(!has('rspec') || !has('bundle'))('RSpec reports behind Bundler, and an exit is no pass', async () => {
    const bench = await detectedBench({
      Gemfile: "gem 'rspec'\n",
      '.gitignore': 'Gemfile.lock\n',
      'spec/cart_spec.rb':
        "RSpec.describe('cart') do\n  it('adds') { expect(ENV['PYTEST_ADDOPTS']).to be nil }\n  it('ships') { expect(495).to eq 0 }\n  xit('taxes') {}\nend\n",
      'leave.rb': "RSpec.describe('leaving') { it('leaves') { exit 0 } }\n",
    });
    const at = 'spec/cart_spec.rb > cart';
    expect(await baseline(bench)).toEqual([`failed ${at} > ships`, `passed ${at} > adds`, `skipped ${at} > taxes`]);
    expect(bench.base.checks[0]?.excerpt).toMatch(/got: 495[\s\S]*spec\/cart_spec\.rb:3/);
    expect(await bench.run('rspec leave.rb')).toMatchObject(CUT_OFF);
  });

  test.skipIf(!has('rake'))("narrowing a Rakefile's pattern loses tests, of Minitest or test-unit", async () => {
    const rakefile = (pattern) => `require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = '${pattern}' }\n`;
    const minitest = (name, body) => `require 'minitest/autorun'\nclass ${name} < Minitest::Test\n${body}\nend\n`;
    const bench = await detectedBench({
      Rakefile: rakefile('test/*_test.rb'),
      'test/cart_test.rb': minitest('Cart', 'def test_ships; flunk; end\ndef test_taxes; skip; end'),
      'test/price_test.rb': minitest('Price', 'def test_costs; end'),
      'unit.rb': `require 'test/unit'\nclass Old < Test::Unit::TestCase
        def test_a; end; def test_b; flunk; end; def test_c; omit; end\nend\n`,
    });
    expect(await baseline(bench)).toEqual([
      'failed test/cart_test.rb > Cart > test_ships',
      'passed test/price_test.rb > Price > test_costs',
      'skipped test/cart_test.rb > Cart > test_taxes',
    ]);
    expect((await bench.round({ Rakefile: rakefile('test/cart_*.rb') })).reasons.join()).toMatch(
      /fewer tests.*test_costs/,
    );
    expect((await bench.run('ruby unit.rb')).tests).toMatchObject({ passed: 1, failed: 1, skipped: 1 });
  });
});

test.skipIf(!has('phpunit') || !has('composer'))(
  'PHPUnit reports behind a script, passes a risky test, and an exit is no pass',
  async () => {
    const suite = (name, body) => `<?php\nclass ${name} extends PHPUnit\\Framework\\TestCase {\n${body}\n}\n`;
    const bench = await detectedBench({
      'composer.json': JSON.stringify({ scripts: { test: 'phpunit' } }),
      'phpunit.xml': `<phpunit cacheResult="false"><testsuite name="all"><directory>tests</directory></testsuite></phpunit>`,
      'tests/CartTest.php': suite(
        'CartTest',
        `function testAdds() { if (getenv('PYTEST_ADDOPTS')) exit(1); }
      function testShips() { $this->assertSame(0, 495); }
      function testTaxes() { $this->markTestSkipped(); }`,
      ),
      'LeaveTest.php': suite('LeaveTest', 'function testLeaves() { exit(0); }'),
    });
    const at = 'tests/CartTest.php > CartTest';
    expect(await baseline(bench)).toEqual([
      `failed ${at} > testShips`,
      `passed ${at} > testAdds`,
      `skipped ${at} > testTaxes`,
    ]);
    expect(await bench.run('phpunit LeaveTest.php')).toMatchObject(CUT_OFF);
  },
);

describe('Python', () => {
  const cases = (base: string) => `import unittest
from ${base} import TestCase
class Cart(TestCase):
    def test_adds(self): pass
    def test_ships(self):
        for price in (0, 495):
            with self.subTest(price=price): self.assertEqual(price, 0)
    @unittest.skip("later")
    def test_taxes(self): pass
`;
  const listAt = (file: string) => [
    `failed ${file} > Cart::test_ships`,
    `failed ${file} > Cart::test_ships[(price=495)]`,
    `passed ${file} > Cart::test_adds`,
    `passed ${file} > Cart::test_ships[(price=0)]`,
    `skipped ${file} > Cart::test_taxes`,
  ];

  test.skipIf(!has('python3'))('unittest reports from a sub-folder, and an exit is no pass', async () => {
    const bench = await detectedBench({
      'backend/requirements.txt': '',
      'backend/tests/test_cart.py': cases('unittest'),
      'backend/tests/test_gone.py': 'import unittest, gone\n',
      'leave.py': 'raise SystemExit(0)\n',
    });
    expect(await baseline(bench)).toEqual([
      'broken backend/tests/test_gone.py',
      ...listAt('backend/tests/test_cart.py'),
    ]);
    expect(await bench.run('python3 -m unittest leave')).toMatchObject({ exitCode: 0, outcome: 'fail' });
  });

  // Debian installs Django for its own Python, which need not be the first on the PATH.
  const python = ['python3', '/usr/bin/python3'].find((one) => spawnSync(one, ['-c', 'import django']).status === 0);

  test.skipIf(!python)('Django reports the tests of its parallel workers', async () => {
    const bench = await Bench.of({
      'manage.py': `from django.conf import settings
from django.core.management import execute_from_command_line
settings.configure(DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3"}})
if __name__ == "__main__":
    execute_from_command_line()
`,
      'shop/__init__.py': '',
      'shop/tests.py': `${cases('django.test').replace('(0, 495)', '(0,)')}class More(TestCase):\n    def test_more(self): pass\n`,
    });
    expect(await bench.confine().run(`${python} manage.py test --parallel 2`)).toMatchObject({
      outcome: 'pass',
      tests: { passed: 3, skipped: 1 },
    });
  });

  const version = spawnSync('pytest', ['--version'], { encoding: 'utf8' }).stdout?.match(/\d+/)?.[0];

  test.skipIf(!(Number(version) >= 9))('a subtest of pytest 9 does not speak for its test', async () => {
    const bench = await Bench.of({
      'test_cart.py': cases('unittest'),
      'test_more.py': `import pytest
def test_runs(subtests):
    with subtests.test("a"): pytest.skip()
def test_gives_up(subtests):
    with subtests.test("a"): pass
    pytest.skip()
`,
    });
    expect((await bench.run('pytest test_more.py')).list).toEqual([
      'passed test_more.py > test_gives_up[[a]]',
      'passed test_more.py > test_runs',
      'skipped test_more.py > test_gives_up',
      'skipped test_more.py > test_runs[[a]]',
    ]);
    expect((await bench.run('pytest test_cart.py')).list).toEqual(listAt('test_cart.py'));
  });
});

test.skipIf(!has('deno'))('Deno reports through a task, and an exit is no pass', async () => {
  const bench = await detectedBench({
    'deno.jsonc': '{ // tasks\n "tasks": { "test": "deno test --no-check src", }, "lock": false }',
    'src/cart_test.ts':
      "Deno.test('adds', () => {});\nDeno.test('ships', () => { throw new Error('not free'); });\nDeno.test.ignore('taxes', () => {});\n",
    'leave.ts': 'Deno.exit(0);\n',
  });
  const at = 'src/cart_test.ts';
  expect(await baseline(bench)).toEqual([`failed ${at} > ships`, `passed ${at} > adds`, `skipped ${at} > taxes`]);
  expect((await bench.run('deno test --no-check --filter adds')).outcome).toBe('pass');
  expect(await bench.run('deno test --no-check --filter adds src leave.ts')).toMatchObject(CUT_OFF);
});

test.skipIf(!has('bun'))('bun reports through a script in a sub-folder, and an exit is no pass', async () => {
  const bench = await detectedBench({
    'web/package.json': JSON.stringify({ packageManager: 'bun@1.0.0', scripts: { test: 'bun test' } }),
    'web/cart.test.ts':
      "test('adds', () => {});\ntest('ships', () => expect(495).toBe(0));\ntest.skip('taxes', () => {});\n",
    'leave.test.ts': "test('leaves', () => process.exit(0));\n",
  });
  const at = 'web/cart.test.ts';
  expect(await baseline(bench)).toEqual([`failed ${at} > ships`, `passed ${at} > adds`, `skipped ${at} > taxes`]);
  expect(await bench.run('bun test leave')).toMatchObject(CUT_OFF);
});

test.skipIf(!has('cargo-nextest'))('nextest goes on after a failure, and names what it skips', async () => {
  const bench = await Bench.of({
    'Cargo.toml': '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs':
      '#[test] fn a_ships() { assert_eq!(495, 0) }\n#[test] fn b_adds() {}\n#[test] #[ignore] fn taxes() {}\n',
  });
  const result = await bench.confine().run('cargo nextest run -j1');
  expect(result.list).toEqual(['failed cart > a_ships', 'passed cart > b_adds', 'skipped cart > taxes']);
  expect(result).toMatchObject({ gap: undefined, excerpt: expect.stringContaining('left: 495') });
});

test.skipIf(!has('ruff'))("a linter's errors in a sub-folder are named from the top", async () => {
  const bench = await detectedBench({ 'api/ruff.toml': 'fix = true\n', 'api/old.py': 'import os\n' });
  await bench.checkpoint();
  expect((await bench.round({ 'api/new.py': 'import re\n' })).reasons).toEqual([
    expect.stringContaining('1 new error: api/new.py:1'),
  ]);
});

test.skipIf(!has('python3'))('a test command is adopted only if it was not there when the run opened', async () => {
  const bench = await detectedBench({});
  await bench.checkpoint();
  const opened = detectedNames(bench.auditor.project);
  bench.write({ 'test_cart.py': 'import unittest\nclass Cart(unittest.TestCase):\n    def test_adds(self): pass\n' });
  const adopted = async (detected: string[]) => {
    const rules = bench.rules();
    return (await audit(bench.auditor, { ...rules, round: { ...rules.round, detected } })).facts.join();
  };
  expect(await adopted(detectedNames(bench.auditor.project))).not.toContain('is a check');
  expect(await adopted(opened)).toContain('`python3 -m unittest` is new');
});
