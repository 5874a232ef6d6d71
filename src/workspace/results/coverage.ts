// A command's coverage, which lies in a file beside its log.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandResult } from '../../journal/results.ts';
import { attempt } from '../../system/errors.ts';
import { writeAtomic } from '../../system/files.ts';
import { readStored } from '../../system/stored-json.ts';
import {
  type CoverageRequest,
  type CoverageTrace,
  REQUEST,
  type Region,
  type WantedLines,
} from '../../toolchains/formats/coverage.ts';
import { COVERAGE_FILE, isCoverage, OWN_REPORT } from './collect.ts';
import { readFolder } from './report-files.ts';

const FOLDER = 'coverage';

export interface SavedCoverage {
  /** The lines that were asked for. They say nothing of any other. */
  lines: WantedLines;
  traces: CoverageTrace[];
}

const pathOf = (logs: string, log: string) => join(logs, log.replace(/\.log$/, '.coverage.json'));

/** Gives the folder for $LH_COVERAGE. */
export function offerCoverage(reports: string, request: CoverageRequest): string {
  const folder = join(reports, FOLDER);
  mkdirSync(folder);
  writeFileSync(join(folder, REQUEST), JSON.stringify(request));
  return folder;
}

const isSpan = (value: unknown): value is Region =>
  Array.isArray(value) && value.length === 4 && value.every(Number.isFinite);

/** Sandboxed code wrote it. */
function traceIn(row: string, { lines }: CoverageRequest): CoverageTrace | undefined {
  return attempt(() => {
    const { ran, tests = [], watched, isPartial, isBuilt, during } = JSON.parse(row);
    const wanted = Object.entries<unknown[]>(ran).filter(([path]) => Object.hasOwn(lines, path));
    return {
      ran: Object.fromEntries(wanted.map(([path, spans]) => [path, spans.filter(isSpan)])),
      tests: tests.map(String),
      watched: String(watched),
      ...{ isPartial: isPartial === true || undefined, isBuilt: isBuilt === true || undefined },
      during: during && [Number(during[0]), Number(during[1])],
    };
  });
}

/** Python's probe writes each line as a trace of its own. */
function joined(traces: CoverageTrace[]): CoverageTrace[] {
  const byOrigin = new Map<string, CoverageTrace>();
  for (const { ran, ...origin } of traces) {
    const key = JSON.stringify(origin);
    const all = byOrigin.get(key) ?? { ...origin, ran: {} };
    byOrigin.set(key, all);
    for (const [path, spans] of Object.entries(ran)) all.ran[path] = [...(all.ran[path] ?? []), ...spans];
  }
  return [...byOrigin.values()];
}

/** What the command wrote to $LH_REPORT, and what a probe had a runner write, in a folder named for its toolchain. */
async function fromFiles(reports: string, request: CoverageRequest, dir: string): Promise<CoverageTrace[]> {
  const own = readFolder(reports, (name) => name === OWN_REPORT)?.get(OWN_REPORT);
  const several = own === null && readFolder(join(reports, OWN_REPORT), (name) => COVERAGE_FILE.test(name), 4);
  const probed = readFolder(join(reports, FOLDER), (name) => name === 'lcov.info', 1) ?? [];
  const files = [
    ...(several ? [...several.values()] : [own]).map((text) => ({ text, watched: undefined })),
    ...[...probed].map(([name, text]) => ({ text, watched: name.split('-')[0] })),
  ].filter(({ text }) => isCoverage(text));
  if (files.length === 0) return [];
  const { traceOfFile } = await import('../../toolchains/formats/coverage-files.ts');
  return files.flatMap(
    ({ text, watched }) => attempt(() => ({ ...traceOfFile(text as string, request, dir), watched })) ?? [],
  );
}

/** With a part of the probes' files lost, lines that ran would seem not to have, so none of them counts. */
export async function saveCoverage(
  logs: string,
  log: string,
  reports: string,
  request: CoverageRequest,
  dir: string,
): Promise<void> {
  const texts = [...(readFolder(join(reports, FOLDER), (name) => name.endsWith('.jsonl'))?.values() ?? [])];
  const rows = texts.includes(null) ? [] : texts.join('\n').split('\n');
  const probed = joined(rows.flatMap((row) => (row && traceIn(row, request)) || []));
  const traces = [...probed, ...(await fromFiles(reports, request, dir))];
  writeAtomic(pathOf(logs, log), JSON.stringify({ lines: request.lines, traces } satisfies SavedCoverage));
}

export const loadCoverage = (logs: string, { log }: CommandResult): SavedCoverage | undefined =>
  readStored(pathOf(logs, log));
