import { posix } from 'node:path';
import { literally, pathsMatching } from '../../git/contents.ts';
import type { Repository } from '../../git/repository.ts';
import { type ChangedFile, isSetUp, isSource, isTestEdit, isTestFile } from '../test-files.ts';

const NOT_INPUT = /(^|\/)(src|lib|app|docs?)\/|\.(md|rst)$|(^|\/)(CHANGE|HISTORY|README|LICEN)[^/]*$/i;
const TOOLING = /(^|\/)(scripts?|tools?|bench\w*|examples?|docs?)\//;
const MAX_FOLDERS = 10;

const isShipped = (path: string) => isSource(path) && !isTestFile(path) && !TOOLING.test(path);

/**
 * Counts as tests the changed data that tests name and the project's code does not. Such input is regenerated together
 * with the snapshots made from it, and the earlier snapshots say nothing about the new input.
 */
export async function withTestInputs(repo: Repository, tree: string, files: ChangedFile[]): Promise<ChangedFile[]> {
  if (!files.some(isTestEdit)) return files;
  const data = files.filter(
    ({ path, isTest }) => !isTest && !isSource(path) && !isSetUp(path) && !NOT_INPUT.test(path),
  );
  // At the root each file stands alone.
  const placeOf = ({ path }: ChangedFile) => (path.includes('/') ? posix.dirname(path) : path);
  const inputs = new Set<ChangedFile>();
  for (const place of [...new Set(data.map(placeOf))].slice(0, MAX_FOLDERS)) {
    const group = data.filter((file) => placeOf(file) === place);
    const folder = literally(posix.basename(place));
    const names = group.slice(0, 100).map(({ path }) => literally(posix.basename(path)));
    const readers = await pathsMatching(repo, tree, [...names, `[/'"\`]${folder}/`, `([,/] ?['"]|\\./)${folder}['"]`]);
    if (readers.some(isTestFile) && !readers.some(isShipped)) for (const file of group) inputs.add(file);
  }
  return files.map((file) => (inputs.has(file) ? { ...file, isTest: true } : file));
}
