import type { TestCase } from '../test-list.ts';

export interface Report {
  tests: TestCase[];
  /** False if it stops short or does not parse. */
  whole: boolean;
}
