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

export function parseXml(text: string): Element | undefined {
  // No report needs entities of its own, and they can be made to expand without end.
  const isUnsafe = /<!ENTITY/.test(text.split(/<test/i, 1)[0] as string);
  return isUnsafe || XMLValidator.validate(text) !== true ? undefined : parser.parse(text);
}

/** JUnit, or the TRX that .NET writes in its place. */
export function parseXmlReport(text: string): Report {
  const root = parseXml(text);
  if (!root) return { tests: [], whole: false };
  return root.TestRun?.[0] ? trxReport(root.TestRun[0]) : { tests: junitCases(root), whole: true };
}
