// Runs in the sandbox, before a runner that writes a JUnit report of its own.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPORTS } from './report.ts';

/**
 * The path to give the runner. A note beside it holds the folder that the report's paths start from, and shows that a
 * report is due: a runner that is made to exit early writes none.
 */
export function expectJunit(): string {
  const path = join(REPORTS, `${process.hrtime.bigint()}-${process.pid}.xml`);
  writeFileSync(`${path}.due`, process.cwd());
  return path;
}
