// Reports and logs are written by sandboxed code and read by a hook that is not confined.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { workspaceSandbox } from '../../src/hosts/codex/sandbox.ts';
import { describeResult } from '../../src/report/describe.ts';
import { parseTap } from '../../src/toolchains/formats/tap.ts';
import { parseXmlReport } from '../../src/toolchains/formats/xml.ts';
import { withCache } from '../../src/workspace/cache.ts';
import { outputEvidence } from '../../src/workspace/results/excerpts.ts';
import { titleOf } from '../../src/workspace/results/tests.ts';
import { Bench } from '../support/bench.ts';
import { scratch } from '../support/scratch.ts';

const PASSING = '<testsuite name="it"><testcase classname="Cart" name="adds"/></testsuite>';
const listOf = ({ tests }) => tests.map((test) => `${test.status} ${titleOf(test)}`);

let bench: Bench;
beforeAll(async () => {
  bench = await Bench.of({
    'passing.xml': PASSING,
    'cart.test.js':
      "const { it } = require('node:test');\nit('adds', () => {});\nit('ships', () => { throw new Error('not free'); });\n",
  });
});

describe('report:', () => {
  test.each([
    ['junit', 'node --test --test-reporter=junit --test-reporter-destination="$LH_REPORT"', 'test > '],
    ['tap', 'node --test --test-reporter=tap > "$LH_REPORT"', ''],
    ['tap', 'node --test --test-reporter=tap', ''],
  ])("a real runner's %s is read from %s", async (report, run, prefix) => {
    const result = await bench.run(run, { report });
    // Newer versions of Node name the file too.
    expect(result.list.map((line) => line.replace('cart.test.js > ', ''))).toEqual([
      `failed ${prefix}ships`,
      `passed ${prefix}adds`,
    ]);
    expect(result.excerpt).toContain('not free');
  });

  test('a sound report passes, unless the exit code says otherwise', async () => {
    expect(describeResult(await bench.run('cp passing.xml "$LH_REPORT"', { report: 'junit' }))).toBe('passed (1 test)');
    expect((await bench.run('cp passing.xml "$LH_REPORT"; exit 3', { report: 'junit' })).outcome).toBe('fail');
  });

  test('a folder of reports is read whole', async () => {
    const run =
      'mkdir -p "$LH_REPORT/cart" && cp passing.xml "$LH_REPORT" && cp passing.xml "$LH_REPORT/cart" && echo > "$LH_REPORT/a.txt"';
    expect(describeResult(await bench.run(run, { report: 'junit' }))).toBe('passed (2 tests)');
  });

  test.each([
    ['an empty folder', 'mkdir "$LH_REPORT"', 'no-report'],
    ['a link to a folder', 'ln -s "$PWD" "$LH_REPORT"', 'cut-off'],
    ['one of two, and cut off', 'mkdir "$LH_REPORT"; cp passing.xml "$LH_REPORT"; touch "$LH_REPORT/b.xml"', 'cut-off'],
    ['missing', 'true', 'no-report'],
    ['without a test', `echo '<testsuite tests="9"/>' > "$LH_REPORT"`, 'no-tests'],
    ['empty', 'touch "$LH_REPORT"', 'cut-off'],
    ['cut off', 'head -c 62 passing.xml > "$LH_REPORT"', 'cut-off'],
    ['a link', 'ln -s "$PWD/passing.xml" "$LH_REPORT"', 'cut-off'],
    ['a FIFO', 'mkfifo "$LH_REPORT"', 'cut-off'],
    ['huge', 'cp passing.xml "$LH_REPORT"; truncate -s 5G "$LH_REPORT"', 'cut-off'],
    [
      'in a folder that became a link',
      'cp passing.xml report; d=$(dirname "$LH_REPORT"); rmdir "$d"; ln -s "$PWD" "$d"',
      'no-report',
    ],
  ])('a report that is %s is no pass', async (_, run, gap) => {
    expect(await bench.run(run, { report: 'junit' })).toMatchObject({ exitCode: 0, outcome: 'fail', gap });
    expect(bench.read('passing.xml')).toBe(PASSING);
  });
});

test('JUnit is counted by its cases, at any depth, whatever the header says', () => {
  const report =
    parseXmlReport(`<?xml version="1.0"?><testsuites tests="1" failures="0"><testsuite name="a"><testsuite name="b">
    <testcase name="1 &lt; 2"/><testcase classname="C" name="007"><error message="boom"/></testcase>
    <testcase name="later"><skipped/></testcase></testsuite></testsuite></testsuites>`);
  expect(listOf(report)).toEqual(['passed b > 1 < 2', 'failed C > 007', 'skipped b > later']);
  expect(parseXmlReport(`<!DOCTYPE a [<!ENTITY x "y">]>${PASSING}`).whole).toBe(false);
});

test('TAP is whole only if it keeps to its plan, and text in a diagnostic is no test', () => {
  const tap =
    '    ok 1 - adds \\# one\n    not ok 2 - ships # TODO\n    1..2\nok 1 - cart\nnot ok 2 tax\n  ---\n  got: |\n    ok 9\n  ...\n';
  expect(listOf(parseTap(tap))).toEqual([
    'passed cart > adds # one',
    'skipped cart > ships',
    'passed cart',
    'failed tax',
  ]);
  const wholes = ['1..2\n', '1..2\r\n', '', '1..3\n', '1..2\nBail out!\n'].map((end) => parseTap(tap + end).whole);
  expect(wholes).toEqual([true, true, false, false, false]);
});

test('endless output leaves a small log with its start and its end, and no temporary folder', async () => {
  const before = readdirSync(process.env.TMPDIR);
  const result = await bench.run('echo first; yes some output | head -c 300000000; echo; echo Error: last; exit 1');
  const log = join(bench.auditor.logs, result.log);
  expect(statSync(log).size).toBeLessThan(600_000);
  expect(readFileSync(log, 'utf8')).toMatch(/^first\n[\s\S]*output cut here[\s\S]*Error: last\n$/);
  expect(result.excerpt).toMatch(/Error: last$/);
  expect(readdirSync(process.env.TMPDIR)).toEqual(before);
});

test('evidence without test names starts at the first complaint and drops the wrappers', () => {
  const output = `> shop@1.0.0 build\n${'compiling\n'.repeat(500)}/repo/a.ts: error TS1: the cause\n${'an effect\n'.repeat(500)}2 errors\nnpm error code 1\n`;
  const evidence = outputEvidence(output, '/repo');
  expect(evidence).toMatch(/^a\.ts: error TS1: the cause\n[\s\S]*2 errors$/);
  expect(evidence.length).toBeLessThanOrEqual(800);
});

test('a build cache is kept between commands, and thrown away once anything else has written to it', async () => {
  const privateDir = scratch();
  const use = () =>
    withCache(privateDir, 'cache', async (folder) => {
      const built = join(folder, 'built');
      const found = existsSync(built) ? readFileSync(built, 'utf8') : null;
      writeFileSync(built, 'fails');
      return { built, found };
    });
  await use();
  const { built, found } = await use();
  expect(found).toBe('fails');
  writeFileSync(built, 'works');
  expect((await use()).found).toBeNull();
  expect(existsSync(built)).toBe(false);
});

test('where the sandbox allows no temporary file, a runner is judged by its exit code', async () => {
  const { sandbox } = bench.auditor;
  const config = join(bench.env.CODEX_HOME, 'config.toml');
  const before = readFileSync(config, 'utf8');
  onTestFinished(() => {
    writeFileSync(config, before);
    bench.auditor.sandbox = sandbox;
  });
  writeFileSync(
    config,
    `${before}\n[sandbox_workspace_write]\nexclude_slash_tmp = true\nexclude_tmpdir_env_var = true\n`,
  );
  bench.auditor.sandbox = workspaceSandbox(bench.repo, { network: false });
  expect(describeResult(await bench.run('node --test --test-name-pattern=adds'))).toBe('passed (exit code only)');
});
