// Runs in the sandbox, beside a test runner. Each run of a runner writes a file of its own: `{"started":true}` first,
// then a line of JSON a test, and `{"end":true}` last.
import { appendFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestCase } from '../formats/report.ts';
import { entryFor, restoreVariables } from './path-entry.ts';

/** Deno obeys NODE_OPTIONS too, and ends a program that reads a variable without permission. */
export const IN_DENO = 'Deno' in global;

/** Where the command's results go. Empty if none are wanted. */
export const REPORTS = IN_DENO ? '' : (process.env.LH_PROBE_FOLDER ?? restoreVariables());

export const STARTED = '{"started":true}\n';

export interface Results {
  /** `file` is absolute, or else the name of a package or a target. */
  add(file: string, name: string, status: TestCase['status'], message?: string): void;
  /** Says that no result is missing. A report without it counts as cut off. */
  end(): void;
}

export interface OpenReport extends Results {
  start(): void;
  /** Records a fault of the probe. */
  crash(error: unknown): void;
  /** The same for what `work` throws. Only for one that shares no globals with the tests, which could make it throw. */
  guard(work: () => void): void;
}

let hidden = false;

export const areHidden = (): boolean => hidden;

/** A runner that a test starts is that test's business, so the folder is hidden from every process below this one. */
export function hideReports(): void {
  const { env } = process;
  hidden = true;
  delete env.LH_PROBE_FOLDER;
  env.PATH &&= env.PATH.replace(entryFor(REPORTS) + delimiter, '');
  env.PYTEST_ADDOPTS &&= env.PYTEST_ADDOPTS.replace(new RegExp(env.LH_PROBE_PYTEST_OPTIONS ?? ''), '');
  if (!env.PYTEST_ADDOPTS) delete env.PYTEST_ADDOPTS;
}

/** A reporter that the runner has yet to load is `waiting`, and calls `start` itself. */
export function openReport({ waiting = false, hides = true } = {}): OpenReport {
  // Bound now, since a test may replace them.
  const [append, stringify] = [appendFileSync, JSON.stringify];
  const path = join(REPORTS, `${String(process.hrtime.bigint()).padStart(24, '0')}-${process.pid}.jsonl`);
  const write = (text: string) => {
    try {
      append(path, text);
    } catch {
      // The report then counts as cut off.
    }
  };
  const start = () => write(STARTED);
  if (waiting) write('');
  else start();
  if (hides) hideReports();
  const crash = (error: unknown) => write(`${stringify({ crashed: String(error) })}\n`);
  return {
    start,
    crash,
    guard(work) {
      try {
        work();
      } catch (error) {
        crash(error);
      }
    },
    add: (file, name, status, message) =>
      write(`${stringify({ file, name, status, message: message ? String(message).slice(0, 3000) : undefined })}\n`),
    end: () => write('{"end":true}\n'),
  };
}

/**
 * The path to give a runner that writes JUnit. A note beside it holds the folder that the report's paths start from, and
 * shows that a report is due: a runner that is made to exit early writes none.
 */
export function expectJunit(): string {
  const path = join(REPORTS, `${process.hrtime.bigint()}-${process.pid}.xml`);
  writeFileSync(`${path}.due`, process.cwd());
  return path;
}

/** The message and the stack's frames of anything that a test may throw. */
export function explain(error: unknown): string {
  const { message = error, stack = '' } = (error ?? {}) as { message?: unknown; stack?: unknown };
  const frames = String(stack)
    .split('\n')
    .filter((line) => /^\s+at /.test(line));
  return [String(message).slice(0, 1500), ...frames].join('\n');
}
