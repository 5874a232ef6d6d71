import { join } from 'node:path';
import type { CommandResult, TestTally } from '../journal/results.ts';
import { writeAtomic } from '../system/files.ts';
import { maskFields } from '../system/secrets.ts';
import { clip, listSome } from '../system/text.ts';
import type { TestCase } from '../toolchains/formats/report.ts';
import { readRecord } from './execute/records.ts';

export type { TestCase };

export const isFailing = ({ status }: TestCase): boolean => status === 'failed' || status === 'broken';

export const hasRun = ({ status }: TestCase): boolean => status === 'passed' || status === 'failed';

export const titleOf = ({ file, name }: TestCase): string => [file, name].filter(Boolean).join(' > ') || 'the build';

export const titlesOf = (tests: TestCase[]): string =>
  listSome(
    tests.map((test) => clip(titleOf(test), 140)),
    3,
  );

export function tally(tests: TestCase[]): TestTally {
  const failing = tests.filter(isFailing);
  const passed = tests.filter(({ status }) => status === 'passed').length;
  const broken = failing.filter(({ status }) => status === 'broken').length;
  return {
    passed,
    failed: failing.length,
    ...(broken > 0 && { broken }),
    skipped: tests.length - passed - failing.length,
    failing: failing.slice(0, 20).map((test) => clip(titleOf(test), 200)),
  };
}

/** The fields of a test in which secrets are masked. */
export const TEST_TEXT = ['name', 'message'];

const listPath = (logs: string, log: string) => join(logs, log.replace(/\.log$/, '.tests.json'));

export function saveTests(logs: string, log: string, tests: TestCase[]): void {
  writeAtomic(listPath(logs, log), JSON.stringify(tests));
}

/** A result's tests. If their file has been cleared away, the failures that the result itself names. */
export function loadTests(logs: string, { log, tests }: CommandResult): TestCase[] {
  if (!tests) return [];
  const list = readRecord<TestCase[]>(listPath(logs, log));
  // Masked again, so that it compares with a later list if a value has become a secret since.
  return maskFields(list ?? tests.failing.map((name) => ({ file: '', name, status: 'failed' })), TEST_TEXT);
}
