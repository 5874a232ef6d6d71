// Between snapshots and commits. A snapshot holds files byte for byte; a commit holds what `git add` makes of them, by
// the user's settings for line ends, modes and filters.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../system/errors.ts';
import { temporaryName } from '../system/files.ts';
import { fromRaw, type GitOptions, git, gitBytes, gitRawList, rawInput } from './git.ts';
import type { Repository } from './repository.ts';
import { shadow } from './shadow.ts';
import { checkOut, type RawChange, rawChanges } from './trees.ts';

const ATTRIBUTES = /(^|[/\t])\.gitattributes$/;
const WHOLE_INDEX = ['-c', 'core.sparseCheckout=false', '-c', 'core.splitIndex=false'];

/** An index and a working folder of our own, under the user's configuration. */
interface Stage {
  repo: Repository;
  scratch: string;
  options: (folder?: string) => GitOptions;
}

const pathsOf = (changes: RawChange[]) => changes.map(({ raw }) => raw);
const entriesOf = (changes: RawChange[]) => changes.map(({ entry }) => entry);

function update({ options }: Stage, flags: string[], items: string[]): Promise<string> | undefined {
  if (items.length === 0) return undefined;
  return git([...WHOLE_INDEX, 'update-index', '--replace', '-z', ...flags], { ...options(), input: rawInput(items) });
}

async function onStage<T>(repo: Repository, tree: string, work: (stage: Stage) => Promise<T>): Promise<T> {
  const scratch = temporaryName(join(repo.privateDir, 'stage'));
  const options = (folder = join(scratch, 'files')) => ({
    cwd: folder,
    env: { GIT_DIR: join(repo.privateDir, '..'), GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(scratch, 'index') },
  });
  try {
    mkdirSync(options().cwd, { recursive: true });
    await git([...WHOLE_INDEX, 'read-tree', tree], options());
    return await work({ repo, scratch, options });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** `filter` gets the files that have a clean filter, and gives the index entries to take for them. */
function staged(
  repo: Repository,
  onto: string,
  changes: RawChange[],
  filter: (stage: Stage, files: RawChange[]) => Promise<string[]>,
): Promise<string> {
  const written = changes.filter(({ status }) => status !== 'deleted');
  return onStage(repo, onto, async (stage) => {
    await checkOut(repo, entriesOf(written), stage.options().cwd);
    await update(stage, ['--force-remove', '--stdin'], pathsOf(changes.filter(({ status }) => status === 'deleted')));
    const filtered = await withFilter(stage, written);
    await update(stage, ['--add', '--stdin'], pathsOf(written.filter((file) => !filtered.includes(file))));
    if (filtered.length > 0) await update(stage, ['--add', '--index-info'], await filter(stage, filtered));
    return git([...WHOLE_INDEX, 'write-tree'], stage.options());
  });
}

async function withFilter({ options }: Stage, files: RawChange[]): Promise<RawChange[]> {
  const input = rawInput(pathsOf(files));
  const fields = await gitRawList(['check-attr', '-z', '--stdin', 'filter'], { ...options(), input });
  return files.filter((_, at) => !['unspecified', 'unset', 'set'].includes(fields[3 * at + 2] as string));
}

/**
 * A filter runs unconfined, and may load code from the folder that it starts in, as `python -m` does. So it starts
 * among the files of `trusted`, with only the attributes brought up to date, and reads each file from a pipe.
 */
async function cleaned({ repo, scratch, options }: Stage, files: RawChange[], trusted: string): Promise<string[]> {
  const folder = join(scratch, 'trusted');
  const committed = await gitRawList(['ls-tree', '-r', '-z', trusted], shadow(repo));
  const present = await gitRawList(['ls-files', '-z', '--stage'], options());
  const isAttributes = (entry: string) => ATTRIBUTES.test(entry);
  await checkOut(repo, [...committed.filter((entry) => !isAttributes(entry)), ...present.filter(isAttributes)], folder);
  const entries: string[] = [];
  for (const { path, raw, entry } of files) {
    const [mode = '', blob = ''] = entry.split(/[ \t]/, 2);
    if (mode === '120000') {
      entries.push(entry);
      continue;
    }
    let said = '';
    const input = await gitBytes(['cat-file', 'blob', blob], shadow(repo));
    const how = { ...options(folder), input, warned: (text: string) => (said = text) };
    const id = await git(['hash-object', '-w', '--stdin', `--path=${path}`], how);
    // Git would go on with the bytes as they are, and the filter may be there to keep secrets out.
    if (/^error: /m.test(said)) throw new InputError(`The clean filter for ${path} failed. ${said}`);
    entries.push(`${mode} ${id}\t${raw}`);
  }
  return entries;
}

/** The committed tree `onto` with these changes of a snapshot added. No agent has written to the commit `trusted`. */
export function addChanges(repo: Repository, onto: string, changes: RawChange[], trusted: string): Promise<string> {
  return staged(repo, onto, changes, (stage, files) => cleaned(stage, files, trusted));
}

/**
 * The files, among the wanted, that `git status` would show if `committed` were HEAD and `snapshot` the working tree.
 * No filter runs, so a file that has one counts only if it is new.
 */
export async function uncommitted(
  repo: Repository,
  committed: string,
  snapshot: string,
  isWanted: (change: RawChange) => boolean,
): Promise<string[]> {
  const unlike = (await rawChanges(repo, committed, snapshot)).filter(isWanted);
  if (unlike.length === 0) return [];
  const onlyNew = async (_: Stage, files: RawChange[]) => entriesOf(files.filter(({ status }) => status === 'added'));
  return (await rawChanges(repo, committed, await staged(repo, committed, unlike, onlyNew))).map(({ path }) => path);
}

/** The submodules of a commit, and of the index. A snapshot holds their files as if they were the project's. */
export async function submodulesOf(repo: Repository, commit: string): Promise<string[]> {
  const lists = await Promise.all([
    gitRawList(['ls-tree', '-r', '-d', '-z', commit], shadow(repo)),
    gitRawList(['ls-files', '-z', '--stage'], { cwd: repo.root }),
  ]);
  const links = lists.flat().filter((entry) => entry.startsWith('160000'));
  return [...new Set(links.map((entry) => fromRaw(entry.slice(entry.indexOf('\t') + 1))))];
}

/** `snapshot`, without the raw paths `gone`, and with the raw paths `restored` as a checkout of `commit` writes them. */
export function withCommitted(
  repo: Repository,
  snapshot: string,
  commit: string,
  { gone, restored }: { gone: string[]; restored: string[] },
): Promise<string> {
  return onStage(repo, commit, async ({ scratch, options }) => {
    await git([...WHOLE_INDEX, 'checkout-index', '-z', '--stdin'], { ...options(), input: rawInput(restored) });
    const raw = shadow(repo, { GIT_WORK_TREE: options().cwd, GIT_INDEX_FILE: join(scratch, 'raw') });
    await git(['read-tree', snapshot], raw);
    await git(['update-index', '--force-remove', '-z', '--stdin'], { ...raw, input: rawInput(gone) });
    await git(['update-index', '--add', '--replace', '-z', '--stdin'], { ...raw, input: rawInput(restored) });
    return git(['write-tree'], raw);
  });
}
