import type { Report, TestCase } from './report.ts';

const POINT = /^( *)(not )?ok\b *\d* *(?:- *)?(.*)/;
/** Only a `#` between spaces ends a description. Any other may be part of a name, as in `Cart#skip` or a URL. */
const REMARK = /(?:^|\s)#(?:\s|$)/;
const DIRECTIVE = /(?:^|\s)#\s+(?:skip|todo)/i;
/** Some producers leave a space out. That is enough to doubt a pass, and not to excuse a failure. */
const LOOSE_DIRECTIVE = /(?:(?:^|\s)#|(?<!\\)#\s+)(?:skip(?:ped)?|todo)(?![\w-])/i;

/** TAP 12 to 14. A subtest's points come before their parent's, indented. It is whole if it keeps to its plans. */
export function parseTap(text: string): Report {
  const points: { test: TestCase; depth: number }[] = [];
  let [planned, counted, bailed, inYaml] = [-1, 0, false, false];
  for (const line of text.split(/\r?\n/)) {
    const last = points.at(-1)?.test;
    if (/^ +---$/.test(line) || (inYaml && /^ +\.\.\.$/.test(line))) inYaml = line.endsWith('-');
    else if (inYaml || (line.startsWith('#') && !line.startsWith('# Subtest'))) {
      if (last?.status === 'failed' && (last.message ?? '').length < 3000)
        last.message = `${last.message ?? ''}${line}\n`;
    } else if (/^1\.\.\d+/.test(line)) planned = Math.max(planned, 0) + Number.parseInt(line.slice(3), 10);
    else if (/^ *Bail out!/i.test(line)) bailed = true;
    else {
      const [, margin, not, text = ''] = POINT.exec(line) ?? [];
      if (margin === undefined) continue;
      const directive = DIRECTIVE.exec(text) ?? (not ? null : LOOSE_DIRECTIVE.exec(text));
      const [title = ''] = text.slice(0, directive?.index).split(REMARK);
      const name = title.trim().replace(/\\(.)/g, '$1') || `test ${points.length + 1}`;
      for (let at = points.length - 1; at >= 0; at--) {
        const { test, depth } = points[at] as (typeof points)[number];
        if (depth <= margin.length) break;
        test.name = `${name} > ${test.name}`;
      }
      const status = directive ? 'skipped' : not ? 'failed' : 'passed';
      points.push({ test: { file: '', name, status }, depth: margin.length });
      if (margin === '') counted++;
    }
  }
  return { tests: points.map(({ test }) => test), whole: !bailed && planned === counted };
}
