// What ran of some files, as probes write it: one trace to a line of JSON, in a `*.jsonl` file in $LH_COVERAGE.
// A runner's own lcov may lie there instead, as `TOOLCHAIN-*/lcov.info`.

/** Lines count from 1 and columns from 0. The end is not part of it. */
export type Region = [line: number, column: number, endLine: number, endColumn: number];

/** The lines that coverage is wanted of, by path from the repository's root. */
export type WantedLines = Record<string, number[]>;

/** What a probe finds in $LH_COVERAGE. */
export const REQUEST = 'request.json';
export interface CoverageRequest {
  root: string;
  lines: WantedLines;
}

export interface CoverageTrace {
  /** For each wanted file that was loaded, the parts that ran. */
  ran: Record<string, Region[]>;
  /** The test files that were running. Any other file among them is ignored. */
  tests?: string[];
  /** The toolchain whose tests the probe watched. A file of its language that is in no trace was not loaded by them. */
  watched?: string;
  /** Unless the tests also ran code out of the probe's sight, as in a browser or a bundle with no source map. */
  isPartial?: boolean;
  /** When it began and ended, on the machine's monotonic clock. That tells which tests started a child process. */
  during?: [number, number];
  /** The code ran from a build's output. */
  isBuilt?: boolean;
  /** From a coverage file: the only lines that it takes for code. */
  lines?: WantedLines;
}

export const wholeLine = (line: number): Region => [line, 0, line + 1, 0];

const precedes = (line: number, column: number, otherLine: number, otherColumn: number): boolean =>
  line < otherLine || (line === otherLine && column < otherColumn);

export const regionsMeet = (one: Region, other: Region): boolean =>
  precedes(one[0], one[1], other[2], other[3]) && precedes(other[0], other[1], one[2], one[3]);
