import type { Element, Report, TestCase } from './report.ts';

const below = (element: Element, ...tags: string[]): Element[] =>
  tags.reduce((found, tag) => found.flatMap((one) => one[tag] ?? []), [element]);

const textOf = (elements: Element[]): string => elements.map((element) => element['#text']).join('\n');

const STATUSES: Record<string, TestCase['status']> = {
  Passed: 'passed',
  NotExecuted: 'skipped',
  Inconclusive: 'skipped',
};

/** VSTest's report on one test assembly. */
export function trxReport(run: Element): Report {
  const classes = new Map(
    below(run, 'TestDefinitions', 'UnitTest').map((test) => [test.$?.id, test.TestMethod?.[0]?.$?.className]),
  );
  const tests = below(run, 'Results', 'UnitTestResult').map((result): TestCase => {
    const { testId, testName = '', outcome = '' } = result.$ ?? {};
    const file = classes.get(testId) ?? '';
    const said = ['Message', 'StackTrace'].flatMap((tag) => below(result, 'Output', 'ErrorInfo', tag));
    // xUnit names a test with its class, and the other frameworks without.
    const name = testName.startsWith(`${file}.`) ? testName.slice(file.length + 1) : testName;
    return { file, name, status: STATUSES[outcome] ?? 'failed', message: textOf(said).replace(/^at /m, '   at ') };
  });
  const [summary = {}] = below(run, 'ResultSummary');
  const remarks = textOf(below(summary, 'RunInfos', 'RunInfo', 'Text'));
  return { tests, whole: summary.$ !== undefined && !/test run was aborted|exited with error/i.test(remarks) };
}
