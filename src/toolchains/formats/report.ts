export interface TestCase {
  /** From the repository's root where the runner names a file; otherwise a package, a target or a class. */
  file: string;
  /** Empty for the file as a whole. */
  name: string;
  /** `broken` is a failure that is no test's own: a file that does not load, a hook, a build. */
  status: 'passed' | 'failed' | 'skipped' | 'broken';
  message?: string;
}

export interface Report {
  tests: TestCase[];
  /** False if it stops short or does not parse. */
  whole: boolean;
}
