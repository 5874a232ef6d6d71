// Which of the edited test files a command is seen to run.

import { posix } from 'node:path';
import type { TestCase } from '../../../toolchains/formats/report.ts';
import { languageOf } from '../../../toolchains/lookup.ts';
import type { Pair } from '../../judge/regression.ts';
import type { ChangedFile } from '../../judge/test-files.ts';
import { homesOf } from '../../judge/waivers.ts';

export interface Listing {
  /** The edited files that hold this test. */
  homesOf(test: TestCase): string[];
  /** The ignored files that the command runs in place of edited ones, from which they were built. */
  built: string[];
  /** The edited files in which the command has found tests. */
  listed: string[];
  /** Those of them that had tests before the edit, as far as is known. */
  expected: string[];
}

/** How many names two paths share at their ends, whatever their extensions. */
function likeness(one: string, other: string): number {
  const [these = [], those = []] = [one, other].map((path) =>
    path
      .slice(0, path.length - posix.extname(path).length)
      .split('/')
      .reverse(),
  );
  const differing = these.findIndex((name, at) => name !== those[at]);
  return differing < 0 ? these.length : differing;
}

/** `tracked` holds the files of the audited tree. */
export function listingOf({ before, now }: Pair, edited: ChangedFile[], tracked: Set<string>): Listing {
  const all = [...(before?.list ?? []), ...now.list];
  const named = new Set(all.map(({ file }) => file));
  const sources = new Map<string, string>();
  for (const file of new Set(now.list.map((test) => test.file))) {
    if (tracked.has(file) || !languageOf(file) || !edited.some(({ path }) => likeness(file, path) > 0)) continue;
    const kin = [...tracked].filter(
      (path) => !named.has(path) && likeness(file, path) > 0 && languageOf(path) === languageOf(file),
    );
    const closest = Math.max(...kin.map((path) => likeness(file, path)));
    const source = edited.find(({ path }) => kin.includes(path) && likeness(file, path) === closest);
    if (source) sources.set(file, source.path);
  }
  const homes = (test: TestCase) => {
    const source = sources.get(test.file);
    if (source) return [source];
    const isElsewhere = tracked.has(test.file) && !edited.some(({ path }) => path === test.file);
    return isElsewhere ? [] : homesOf(test, edited);
  };
  const filesOf = (tests: TestCase[]) => [...new Set(tests.flatMap(homes))];
  return { homesOf: homes, built: [...sources.keys()], listed: filesOf(all), expected: filesOf((before ?? now).list) };
}
