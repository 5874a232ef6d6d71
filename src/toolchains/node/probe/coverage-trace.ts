// From V8's counts for the scripts that ran, to the parts of the wanted files that they were made of.
import { readFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { decode } from '@jridgewell/sourcemap-codec';
import { attempt } from '../../../system/errors.ts';
import type { CoverageRequest, CoverageTrace, Region } from '../../formats/coverage.ts';

/** A place on a wanted line, and where a script has its code. */
interface Point {
  path: string;
  line: number;
  column: number;
  offset: number;
}

/** `points` is undefined for a script that was made of other code, and does not tell how. */
interface Script {
  paths: string[];
  points?: Point[];
}

interface SourceMap {
  sources: string[];
  sourceRoot?: string;
  mappings: string;
}

const BROWSER = /\/node_modules\/(playwright-core|puppeteer-core|cypress|karma|selenium-webdriver|@vitest\/browser)/;
const OUTPUT = /(^|\/)(dist|build|out|\.next|\.output)\//;
/** What Vitest and Jest put before a module's first line, which its source map knows nothing of. */
const WRAPPER = /^('use strict';async \([^)]*\)=>\{\{|\(\{"Object\.<anonymous>":function\([^)]*\)\{)/;

const fileOf = (url: string): string => (url.startsWith('file:') ? fileURLToPath(url) : url.replace(/\?[^/]*$/, ''));

function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}

/** The map that a text names, and the folder that its sources are named from. */
function mapOf(text: string, file: string): { map: SourceMap; folder: string } | undefined {
  const at = text.lastIndexOf('\n//# sourceMappingURL=');
  const url = at < 0 ? undefined : /=(\S+)/.exec(text.slice(at))?.[1];
  if (!url) return undefined;
  const inline = url.startsWith('data:') && Buffer.from(url.slice(url.indexOf(',') + 1), 'base64').toString();
  const path = inline ? file : resolve(dirname(file), decodeURIComponent(url));
  return attempt(() => ({ map: JSON.parse(inline || readFileSync(path, 'utf8')), folder: dirname(path) }));
}

/** From version 5, Vitest keeps a module's map beside its code. */
function mapInVitest(file: string): ReturnType<typeof mapOf> {
  const { evaluatedModules } = Reflect.get(global, '__vitest_worker__') ?? {};
  const text = evaluatedModules?.getModuleById(file.split(sep).join('/'))?.meta?.sourceMap;
  return text && { map: JSON.parse(text), folder: dirname(file) };
}

function hasRun({ functions }: Profiler.ScriptCoverage): (offset: number) => boolean {
  const ranges = ([] as Profiler.CoverageRange[]).concat(...functions.map((each) => each.ranges));
  // V8 lists a function before those within it, so where two ranges are alike the later is the inner one.
  const innermostFirst = ranges
    .map((range, at) => ({ ...range, at }))
    .sort((one, other) => one.endOffset - one.startOffset - (other.endOffset - other.startOffset) || other.at - one.at);
  return (offset) =>
    Boolean(innermostFirst.find(({ startOffset, endOffset }) => startOffset <= offset && offset < endOffset)?.count);
}

/** Joins the points that ran, as far as they follow each other on a line. */
function addSpans(ran: CoverageTrace['ran'], points: Point[], didRun: (offset: number) => boolean): void {
  let open: Region | undefined;
  for (const [at, { path, line, column, offset }] of points.entries()) {
    if (!didRun(offset)) open = undefined;
    else if (open?.[0] === line && points[at - 1]?.path === path) open[3] = column + 1;
    else {
      open = [line, column, line, column + 1];
      ran[path]?.push(open);
    }
  }
}

export function tracer({ root, lines }: CoverageRequest, sourceOf: (scriptId: string) => string) {
  const wanted = new Map(Object.entries(lines).map(([path, numbers]) => [path, new Set(numbers)]));
  const pathOf = (file: string) => relative(root, file).split(sep).join('/');

  function sourcesOf({ map, folder }: NonNullable<ReturnType<typeof mapOf>>): string[] {
    return map.sources.map((source) => pathOf(resolve(folder, map.sourceRoot ?? '', fileOf(source ?? ''))));
  }

  function asItIs(path: string, text: string, shift: number): Point[] {
    const starts = lineStarts(text);
    const points: Point[] = [];
    for (const line of wanted.get(path) ?? []) {
      const start = starts[line - 1] ?? text.length;
      const [row, word] = [text.slice(start, starts[line]), /[\w$]+|\S/g];
      for (let found = word.exec(row); found; found = word.exec(row))
        points.push({ path, line, column: found.index, offset: shift + start + found.index });
    }
    return points;
  }

  function mapped(source: string, map: SourceMap, paths: string[]): Point[] {
    const starts = lineStarts(source);
    starts[0] = WRAPPER.exec(source)?.[0].length ?? 0;
    const points = new Map<string, Point>();
    decode(map.mappings).forEach((segments, row) => {
      for (const [generated, index = -1, from = 0, column = 0] of segments) {
        const [path = '', line] = [paths[index], from + 1];
        const key = wanted.get(path)?.has(line) && `${index} ${line} ${column}`;
        // A compiler repeats a place for code of its own that follows, and may count the indent as part of a statement.
        if (!key || points.has(key)) continue;
        let offset = (starts[row] ?? 0) + generated;
        while (source[offset] === ' ' || source[offset] === '\t') offset++;
        points.set(key, { path, line, column, offset });
      }
    });
    return [...points.values()].sort(
      (one, other) =>
        Number(one.path > other.path) - Number(one.path < other.path) ||
        one.line - other.line ||
        one.column - other.column,
    );
  }

  function read({ scriptId, functions }: Profiler.ScriptCoverage, file: string): Script {
    const [path, text] = [pathOf(file), attempt(() => readFileSync(file, 'utf8')) ?? ''];
    const onDisk = wanted.has(path) ? undefined : mapOf(text, file);
    const paths = (onDisk ? sourcesOf(onDisk) : [path]).filter((each) => wanted.has(each));
    if (paths.length === 0) return { paths, points: onDisk || !OUTPUT.test(path) ? [] : undefined };
    const source = functions[0]?.ranges[0]?.endOffset === text.length && !onDisk ? text : sourceOf(scriptId);
    const made = source === text && !onDisk ? undefined : (mapOf(source, file) ?? mapInVitest(file));
    if (made && sourcesOf(made).some((each) => wanted.has(each)))
      return { paths, points: mapped(source, made.map, sourcesOf(made)) };
    // Node blanks out types, and leaves all else where it was.
    const isStripped = /\.[cm]?ts$/.test(path) && lineStarts(source).join().startsWith(lineStarts(text).join());
    const shift = isStripped ? 0 : source.indexOf(text.replace(/^\uFEFF/, ''));
    return { paths, points: shift < 0 || onDisk ? undefined : asItIs(path, text.replace(/^\uFEFF/, ''), shift) };
  }

  const known = new Map<string, Script>();

  /** Undefined if neither a test nor a wanted file ran. */
  return (scripts: Profiler.ScriptCoverage[]): CoverageTrace | undefined => {
    const trace = { ran: {}, tests: [] } as CoverageTrace & { tests: string[] };
    for (const script of scripts) {
      if (BROWSER.test(script.url)) trace.isPartial = true;
      const file = /\/node_modules\//.test(script.url) ? '' : (attempt(() => fileOf(script.url)) ?? '');
      const path = pathOf(file);
      if (!isAbsolute(file) || /^\.(\.|git)\//.test(path)) continue;
      if (/test|spec/i.test(path)) trace.tests.push(path);
      const { paths, points } = known.get(script.scriptId) ?? read(script, file);
      known.set(script.scriptId, { paths, points });
      if (!points) trace.isPartial = true;
      if (!points || paths.length === 0) continue;
      if (paths[0] !== path) trace.isBuilt = true;
      for (const each of paths) trace.ran[each] ??= [];
      addSpans(trace.ran, points, hasRun(script));
    }
    const hasWatched = trace.tests.length + Object.keys(trace.ran).length > 0;
    return hasWatched || trace.isPartial ? { ...trace, watched: 'node' } : undefined;
  };
}
