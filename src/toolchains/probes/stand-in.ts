// Runs in the sandbox, in place of a program on the PATH, as `stand-in.cjs PROGRAM ARGUMENT...`.
import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { printTo } from './print.ts';
import type { Print, Reader } from './reader.ts';
import { hideReports, openReport, REPORTS, type Results } from './report.ts';

/** How to run the real program so that it tells of each test. */
export interface ReportingRun {
  args: string[];
  env?: Record<string, string>;
  /** Without one, the arguments should have the program write JUnit or TAP into `REPORTS`. */
  reader?(results: Results, print: Print): Reader;
}

const LONGEST_LINE = 1 << 20;
const LINE_END = 4096;

const print: Print = (text) => printTo(1, text);

function spawnRead(program: string, args: string[], makeReader: NonNullable<ReportingRun['reader']>): ChildProcess {
  const report = openReport();
  const reader = makeReader(report, print);
  // One pipe for both streams, since a runner may name a target on one and its tests on the other.
  const child = spawn('sh', ['-c', 'exec "$0" "$@" 2>&1', program, ...args], { stdio: ['inherit', 'pipe', 'inherit'] });
  let rest = '';
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    for (const text of lines) report.guard(() => reader.line(text));
    if (rest.length > LONGEST_LINE) {
      print(rest.slice(0, -LINE_END));
      rest = rest.slice(-LINE_END);
    }
  });
  return child.on('close', (code) =>
    report.guard(() => {
      if (rest) reader.line(rest);
      reader.close(code);
    }),
  );
}

/** A version manager's shim may look on the PATH again, and find the stand-in without end. */
const MAX_DEPTH = 5;

/**
 * Runs the real program, and exits as it does. `planFor` gives nothing for arguments that run no tests. A program that
 * `runsScripts` then keeps the stand-ins on its PATH, for the runner that a script starts.
 */
export function standIn(
  planFor: (args: string[], program: string) => ReportingRun | undefined,
  { runsScripts = false } = {},
): void {
  const [name = '', ...given] = process.argv.slice(2);
  const { PATH = '', LH_PROBE_DEPTH = 0 } = process.env;
  const others = PATH.split(delimiter).filter((folder) => folder !== join(__dirname, '../bin'));
  process.env.PATH = others.join(delimiter);
  const plan = REPORTS ? planFor(given, name) : undefined;
  const { args = given, env, reader } = plan ?? {};
  const nests = runsScripts && !plan && Number(LH_PROBE_DEPTH) < MAX_DEPTH;
  const real = nests ? others.map((folder) => join(folder, name)).find(existsSync) : undefined;
  const program = real ?? name;
  if (real) Object.assign(process.env, { PATH, LH_PROBE_DEPTH: Number(LH_PROBE_DEPTH) + 1 });
  if (plan) hideReports();
  Object.assign(process.env, env);
  const child = reader ? spawnRead(program, args, reader) : spawn(program, args, { stdio: 'inherit' });
  child.on('error', (error) => {
    print(`${error.message}\n`);
    process.exit(127);
  });
  child.on('close', (code) => process.exit(code ?? 1));
}
