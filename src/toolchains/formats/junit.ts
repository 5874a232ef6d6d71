import { XMLParser, XMLValidator } from 'fast-xml-parser';
import type { Report, TestCase } from './report.ts';

type Element = { [child: string]: Element[] | undefined } & { $?: Record<string, string>; '#text'?: string };

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '',
  attributesGroupName: '$',
  alwaysCreateTextNode: true,
  parseTagValue: false,
  htmlEntities: true,
  isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
  stopNodes: ['*.system-out', '*.system-err'],
});

/** Counts the cases themselves: the totals in a suite's header mislead. */
function casesIn(element: Element, suite: string): TestCase[] {
  const own = (element.testcase ?? []).map((test): TestCase => {
    const { name = '', classname, file, status } = test.$ ?? {};
    const [fault] = [...(test.failure ?? []), ...(test.error ?? [])];
    const where = file ?? classname ?? suite;
    const title = file && classname && classname !== file ? `${classname} > ${name}` : name;
    if (fault?.$?.message === 'collection failure')
      return { file: name, name: '', status: 'broken', message: fault['#text'] };
    if (fault) return { file: where, name: title, status: 'failed', message: fault['#text'] || fault.$?.message };
    const skipped = test.skipped || /^(skipped|disabled|notrun)$/.test(status ?? '');
    return { file: where, name: title, status: skipped ? 'skipped' : 'passed' };
  });
  const inner = [...(element.testsuites ?? []), ...(element.testsuite ?? [])];
  return [...own, ...inner.flatMap((child) => casesIn(child, child.$?.name ?? suite))];
}

export function parseJunit(text: string): Report {
  // No report needs entities of its own, and they can be made to expand without end.
  if (/<!ENTITY/.test(text.split('<test', 1)[0] as string) || XMLValidator.validate(text) !== true) {
    return { tests: [], whole: false };
  }
  return { tests: casesIn(parser.parse(text), ''), whole: true };
}
