import type { Element, TestCase } from './report.ts';

/** CTest gives each test a class of the same name, and calls one that it could not start skipped. */
function ctestCase(test: Element, name: string, status: string): TestCase {
  const reason = test.skipped?.[0]?.$?.message ?? '';
  const isSkipped = status === 'disabled' || reason.startsWith('SKIP_');
  const message = test['system-out']?.[0]?.['#text'] || reason;
  return { file: '', name, status: status === 'run' ? 'passed' : isSkipped ? 'skipped' : 'failed', message };
}

function caseOf(test: Element, suite: string): TestCase {
  const { name = '', classname, file, status = '' } = test.$ ?? {};
  const faults = [...(test.failure ?? []), ...(test.error ?? [])];
  if (classname === name && /^(run|fail|notrun|disabled)$/.test(status)) {
    return ctestCase(test, name, faults.length > 0 ? 'fail' : status);
  }
  // PHPUnit 9 writes a test that asserts nothing as an error, and passes it.
  const fault = faults.find(({ $ }) => !/^PHPUnit\\Framework\\\w*(Risky\w*|OutputError)$/.test($?.type ?? ''));
  const message = fault && (fault['#text'] || fault.$?.message);
  const where = file ?? classname ?? suite;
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
export function junitCases(element: Element, suite: string): TestCase[] {
  const inner = [...(element.testsuites ?? []), ...(element.testsuite ?? [])];
  return [
    ...(element.testcase ?? []).map((test) => caseOf(test, suite)),
    ...inner.flatMap((child) => junitCases(child, child.$?.name ?? suite)),
  ];
}
