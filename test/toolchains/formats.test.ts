// What each runner means by the report that it writes.
import { expect, test } from 'vitest';
import { parseTap } from '../../src/toolchains/formats/tap.ts';
import { parseXmlReport } from '../../src/toolchains/formats/xml.ts';
import { maven } from '../../src/toolchains/maven/index.ts';
import { nextestReader } from '../../src/toolchains/rust/probe/nextest.ts';
import { titleOf } from '../../src/workspace/results/tests.ts';

const listOf = ({ tests }) => tests.map((one) => `${one.status} ${titleOf(one)}`);

test.each([
  ['not ok 1 - opens /help#skip-link', 'failed opens /help#skip-link'],
  ['not ok 1 - Queue #skip drops one', 'failed Queue #skip drops one'],
  ['not ok 1 - Cart#add # TODO later', 'skipped Cart#add'],
  ['ok 1 - Queue#skip drops one', 'passed Queue#skip drops one'],
  ['ok 1 - adds #skip no network', 'skipped adds'],
  ['ok 1 - adds# SKIP', 'skipped adds'],
  ['ok 1 - adds \\# SKIP', 'passed adds # SKIP'],
  ['ok 1 - fixes # 12 # Skipped: slow', 'skipped fixes'],
  ['ok 1 - adds # time=3ms', 'passed adds'],
  ['ok 1 # skip', 'skipped test 1'],
])('in TAP, `%s` is %s', (line, expected) => {
  expect(listOf(parseTap(`${line}\n1..1\n`))).toEqual([expected]);
});

test.each([
  [
    'a program that CTest did not find',
    '<testcase name="a" classname="a" status="notrun"><skipped message="Unable to find executable"/></testcase>',
    'failed a',
  ],
  [
    "CTest's skip",
    '<testcase name="a" classname="a" status="notrun"><skipped message="SKIP_RETURN_CODE=7"/></testcase>',
    'skipped a',
  ],
  [
    "PHPUnit's risky test",
    '<testcase name="a" classname="A"><error type="PHPUnit\\Framework\\RiskyTestError"/></testcase>',
    'passed A > a',
  ],
  ["Surefire's pass on a second try", '<testcase name="a" classname="A"><flakyFailure/></testcase>', 'passed A > a'],
  ['a class that Surefire could not set up', '<testcase name="" classname="A"><error/></testcase>', 'broken A'],
  [
    'a file that bun could not load',
    '<testcase name="(unhandled error)" file="a.ts"><failure/></testcase>',
    'broken a.ts',
  ],
  [
    "bun's nested blocks",
    '<testsuite name="Cart"><testsuite name="empty"><testcase name="a" classname="empty &gt; Cart" file="a.ts"/></testsuite></testsuite>',
    'passed a.ts > Cart > empty > a',
  ],
  [
    'a skipped subtest beside a failed one',
    '<testcase name="a" classname="A"><skipped/><failure/></testcase>',
    'failed A > a',
  ],
])('JUnit: %s', (_name, element, expected) => {
  expect(listOf(parseXmlReport(`<testsuite>${element}</testsuite>`))).toEqual([expected]);
});

test('TRX names a test once with its class, and is cut off if the test host died', () => {
  const trx = (remark: string) => `<TestRun><Results>
    <UnitTestResult testId="1" testName="Shop.Cart.Adds(n: 1.5)" outcome="Passed"/>
    <UnitTestResult testId="1" testName="Ships" outcome="Timeout"/>
    <UnitTestResult testId="1" testName="Taxes" outcome="NotExecuted"/></Results>
    <TestDefinitions><UnitTest id="1"><TestMethod className="Shop.Cart"/></UnitTest></TestDefinitions>
    <ResultSummary outcome="Failed"><RunInfos><RunInfo outcome="Error"><Text>${remark}</Text></RunInfo></RunInfos></ResultSummary></TestRun>`;
  const report = parseXmlReport(trx('Ships [FAIL]'));
  expect(listOf(report)).toEqual([
    'passed Shop.Cart > Adds(n: 1.5)',
    'failed Shop.Cart > Ships',
    'skipped Shop.Cart > Taxes',
  ]);
  expect([report.whole, parseXmlReport(trx('The active test run was aborted.')).whole]).toEqual([true, false]);
});

test("Maven's output names the modules that no report tells of", () => {
  const report = maven.probe.unreported(`[INFO] Shop API .......... SKIPPED
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.5.0:test (default-test) on project cart: There are test failures.
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.13.0:compile (default-compile) on project tax: Compilation failure
[ERROR] Failed to execute goal on project mail: Could not resolve dependencies
`);
  expect(listOf(report).sort()).toEqual(['broken Shop API', 'broken mail', 'broken tax']);
});

test("nextest's last try counts, and a run that its summary does not bear out is cut off", () => {
  const read = (count: number) => {
    const lines: string[] = [];
    const results = {
      add: (file, name, status) => lines.push(`${status} ${file} ${name}`),
      end: () => lines.push('end'),
    };
    const reader = nextestReader(results, () => {});
    const output = `    Starting 2 tests across 1 binary
  TRY 1 FAIL [   0.1s] (───) shop adds
        SLOW [> 60.000s] (───) shop::it ships
  TRY 2 PASS [   0.1s] (1/2) shop adds
     SIGABRT [  61.0s] shop::it ships
     Summary [  61.0s] ${count} tests run: 1 passed, 1 failed`;
    output.split('\n').forEach(reader.line);
    reader.close(100);
    return lines;
  };
  expect(read(2)).toEqual(['passed shop adds', 'failed shop::it ships', 'end']);
  expect(read(3)).not.toContain('end');
});
