// The two formats that nearly every coverage tool can write.
import { posix } from 'node:path';
import { type CoverageRequest, type CoverageTrace, wholeLine } from './coverage.ts';
import type { Element } from './report.ts';
import { parseXml } from './xml.ts';

interface Hit {
  file: string;
  line: number;
  hits: number;
}

/** A tool may give no hit to a line of which only a part ran, and then tells of the branch that was taken there. */
function lcovHits(text: string): Hit[] {
  let file = '';
  return [...text.matchAll(/^SF:(.*)|^(?:BR)?DA:(\d+),(?:\d+,\d+,)?(\d+)(?!\d*,\d+,)/gm)].flatMap(
    ([, name, line, hits]) => {
      file = name ?? file;
      return line ? { file, line: Number(line), hits: Number(hits) } : [];
    },
  );
}

function coberturaHits(text: string): Hit[] {
  const below = (parents: Element[], ...names: string[]): Element[] =>
    names.reduce((elements, name) => elements.flatMap((element) => element[name] ?? []), parents);
  const top = below([parseXml(text) ?? {}], 'coverage');
  const [source, another] = below(top, 'sources', 'source').map((element) => String(element['#text']));
  return below(top, 'packages', 'package', 'classes', 'class').flatMap((each) => {
    const name = each.$?.filename ?? '';
    const file = source && !another && !/^(\w:)?[\\/]/.test(name) ? `${source}/${name}` : name;
    return below([each], 'lines', 'line').map(({ $ }) => ({ file, line: Number($?.number), hits: Number($?.hits) }));
  });
}

/** A tool names a file in full, or from the command's folder `dir`, or from a folder of sources that it does not tell. */
function wantedAs(name: string, { root, lines }: CoverageRequest, dir: string): string | undefined {
  const [path, top] = [name, root].map((each) => posix.normalize(each.replaceAll('\\', '/'))) as [string, string];
  const exact = path.startsWith(`${top}/`) ? path.slice(top.length + 1) : posix.join(dir, path);
  if (Object.hasOwn(lines, exact)) return exact;
  const [only, another] = Object.keys(lines).filter((wanted) => wanted.endsWith(`/${path}`));
  return another === undefined ? only : undefined;
}

export function traceOfFile(text: string, request: CoverageRequest, dir: string): CoverageTrace {
  const trace = { ran: {}, lines: {} } as Required<Pick<CoverageTrace, 'ran' | 'lines'>>;
  const paths = new Map<string, string | undefined>();
  for (const { file, line, hits } of text.trimStart().startsWith('<') ? coberturaHits(text) : lcovHits(text)) {
    if (!paths.has(file)) paths.set(file, wantedAs(file, request, dir));
    const path = paths.get(file);
    if (path === undefined) continue;
    trace.ran[path] ??= [];
    trace.lines[path] ??= [];
    trace.lines[path].push(line);
    if (hits > 0) trace.ran[path].push(wholeLine(line));
  }
  return trace;
}
