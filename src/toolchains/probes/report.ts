// Runs in the sandbox, beside a test runner. Each run of a runner writes a file of its own: `{"started":true}` first,
// then a line of JSON a test, and `{"end":true}` last.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestCase } from '../formats/report.ts';

/** Deno obeys NODE_OPTIONS too, and ends a program that reads a variable without leave. */
export const IN_DENO = 'Deno' in globalThis;

/** Where the command's results go. Empty if none are wanted. */
export const REPORTS = IN_DENO ? '' : (process.env.LH_PROBE_FOLDER ?? '');

export interface Results {
  /** `file` is absolute, or else the name of a package or a target. */
  add(file: string, name: string, status: TestCase['status'], message?: string): void;
  /** Says that no result is missing. A report without it counts as cut off. */
  end(): void;
}

export interface OpenReport extends Results {
  start(): void;
  /** Records a fault of the probe. Only for one that shares no globals with the tests, which could make it throw. */
  guard(work: () => void): void;
}

/** A runner that a test starts is that test's business, so the folder is hidden from every process below this one. */
export function hideReports(): void {
  delete process.env.LH_PROBE_FOLDER;
  process.env.PYTEST_ADDOPTS = (process.env.PYTEST_ADDOPTS ?? '').replace(/ --junitxml="[^"]*"$/, '');
}

/** A reporter that the runner has yet to load is `waiting`, and calls `start` itself. */
export function openReport({ waiting = false } = {}): OpenReport {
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
  const start = () => write('{"started":true}\n');
  if (waiting) write('');
  else start();
  hideReports();
  return {
    start,
    guard(work) {
      try {
        work();
      } catch (error) {
        write(`${stringify({ crashed: String(error) })}\n`);
      }
    },
    add: (file, name, status, message) =>
      write(`${stringify({ file, name, status, message: message ? String(message).slice(0, 3000) : undefined })}\n`),
    end: () => write('{"end":true}\n'),
  };
}
