import type { Element, TestCase } from './report.ts';

/** CTest gives each test a class of the same name, and calls one that it could not start skipped. */
function ctestCase(test: Element, name: string, status: string): TestCase {
  const reason = test.skipped?.[0]?.$?.message ?? '';
  const isSkipped = status === 'disabled' || reason.startsWith('SKIP_');
  const message = test['system-out']?.[0]?.['#text'] || reason;
  return { file: '', name, status: status === 'run' ? 'passed' : isSkipped ? 'skipped' : 'failed', message };
}

/** Bun names a test's class by its `describe` blocks, the innermost first. */
function outermostFirst(classname: string | undefined, suites: string[]): string | undefined {
  const blocks = suites.map((_, from) => suites.slice(from));
  return blocks.find((names) => names.toReversed().join(' > ') === classname)?.join(' > ') ?? classname;
}

/** `suites` are the names of those around it, the outermost first. */
function caseOf(test: Element, suites: string[]): TestCase {
  const { name = '', file, status = '' } = test.$ ?? {};
  const classname = outermostFirst(test.$?.classname, suites);
  const faults = [...(test.failure ?? []), ...(test.error ?? [])];
  if (classname === name && /^(run|fail|notrun|disabled)$/.test(status)) {
    return ctestCase(test, name, faults.length > 0 ? 'fail' : status);
  }
  // PHPUnit 9 writes a test that asserts nothing as an error, and passes it.
  const fault = faults.find(({ $ }) => !/^PHPUnit\\Framework\\\w*(Risky\w*|OutputError)$/.test($?.type ?? ''));
  const message = fault && (fault['#text'] || fault.$?.message);
  const where = file ?? classname ?? suites.at(-1) ?? '';
  // How pytest, bun and Surefire tell of a file or a class that did not get as far as its tests.
  if (fault?.$?.message === 'collection failure') return { file: name, name: '', status: 'broken', message };
  if (fault && (name === '(unhandled error)' || name === ''))
    return { file: where, name: '', status: 'broken', message };
  const title = file && classname && classname !== file ? `${classname} > ${name}` : name;
  if (fault) return { file: where, name: title, status: 'failed', message };
  const skipped = test.skipped || /^(skipped|disabled|notrun)$/.test(status);
  return { file: where, name: title, status: skipped ? 'skipped' : 'passed' };
}

/** Counts the cases themselves: the totals in a suite's header mislead. */
export function junitCases(element: Element, suites: string[] = []): TestCase[] {
  const inner = [...(element.testsuites ?? []), ...(element.testsuite ?? [])];
  return [
    ...(element.testcase ?? []).map((test) => caseOf(test, suites)),
    ...inner.flatMap((child) => junitCases(child, suites.concat(child.$?.name ?? []))),
  ];
}
