import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { junitCases } from './junit.ts';
import type { Element, Report } from './report.ts';
import { trxReport } from './trx.ts';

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

/** JUnit, or the TRX that .NET writes in its place. */
export function parseXmlReport(text: string): Report {
  // No report needs entities of its own, and they can be made to expand without end.
  if (/<!ENTITY/.test(text.split(/<test/i, 1)[0] as string) || XMLValidator.validate(text) !== true) {
    return { tests: [], whole: false };
  }
  const root: Element = parser.parse(text);
  return root.TestRun?.[0] ? trxReport(root.TestRun[0]) : { tests: junitCases(root), whole: true };
}
