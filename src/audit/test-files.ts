import type { Repository } from '../git/repository.ts';
import { changesBetween, patchBetween } from '../git/trees.ts';

const TEST_FILE = /(^|\/)(tests?|__tests__|spec)\/|[._-](test|spec)\.\w+$|(^|\/)test_[^/]*\.py$/;

export const isTestFile = (path: string): boolean => TEST_FILE.test(path);

/** The before and after of test files that existed at `from` and were edited or removed by `to`. */
export async function testEdits(repo: Repository, from: string, to: string): Promise<string> {
  const edited = (await changesBetween(repo, from, to)).filter(
    ({ path, status }) => status !== 'added' && isTestFile(path),
  );
  const paths = edited.slice(0, 100).map(({ path }) => path);
  return paths.length > 0 ? patchBetween(repo, from, to, ['-p'], paths) : '';
}
