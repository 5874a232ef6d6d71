import type { TestTally } from '../../journal/results.ts';
import { clip, listSome } from '../../system/text.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';

export const isFailing = ({ status }: TestCase): boolean => status === 'failed' || status === 'broken';

export const hasRun = ({ status }: TestCase): boolean => status === 'passed' || status === 'failed';

export const titleOf = ({ file, name }: TestCase): string => [file, name].filter(Boolean).join(' > ') || 'the build';

/** The titles under which every test passed. Several can share one. */
export function passingTitles(tests: TestCase[]): Set<string> {
  const failing = new Set(tests.filter(isFailing).map(titleOf));
  return new Set(
    tests.flatMap((test) => (test.status === 'passed' && !failing.has(titleOf(test)) ? titleOf(test) : [])),
  );
}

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
