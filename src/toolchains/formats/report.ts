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

/** A failure of the build for each match in a command's output, by the pattern's group `name`. */
export function brokenBy(pattern: RegExp, output: string): TestCase[] {
  const said = new Map([...output.matchAll(pattern)].reverse().map((match) => [match.groups?.name ?? '', match[0]]));
  return [...said].map(([file, message]) => ({ file, name: '', status: 'broken', message }));
}

/** A parsed XML element: its children by their tag, its attributes and its text. */
export type Element = { [child: string]: Element[] | undefined } & { $?: Record<string, string>; '#text'?: string };
