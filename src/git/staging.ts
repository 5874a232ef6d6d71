// Between snapshots and commits. A snapshot holds files byte for byte; a commit holds what `git add` makes of them, by
// the user's settings for line ends, modes and filters.
import { lutimesSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../system/errors.ts';
import { child } from '../system/folders.ts';
import { readPlainFile } from '../system/plain-file.ts';
import { fromRaw, GitError, type GitOptions, git, gitRawList, rawInput, rawList } from './git.ts';
import { withTemporaryPath } from './private-folder.ts';
import { diskPath, foldersAbove, lstatWithin } from './raw-paths.ts';
import type { Repository } from './repository.ts';
import { MAX_FILE_BYTES } from './snapshot-index.ts';
import { inSnapshotRepo } from './snapshot-repo.ts';
import { amend, checkOut, isSubmoduleRow, pathOfRow, type RawChange, rawChanges, treeRows } from './trees.ts';
import { indexRows } from './user-index.ts';

const ATTRIBUTES = /(^|\/)\.gitattributes$/;
const WHOLE_INDEX = ['-c', 'core.sparseCheckout=false', '-c', 'core.splitIndex=false'];

/** An index and a working folder of our own, under the user's configuration. */
interface Stage {
  repo: Repository;
  scratch: string;
  options: GitOptions & { env: Record<'GIT_DIR' | 'GIT_WORK_TREE' | 'GIT_INDEX_FILE', string> };
}

function onStage<T>(repo: Repository, tree: string, work: (stage: Stage) => Promise<T>): Promise<T> {
  return withTemporaryPath(repo, 'stage', async (scratch) => {
    const cwd = join(scratch, 'files');
    const env = { GIT_DIR: join(repo.privateDir, '..'), GIT_WORK_TREE: cwd, GIT_INDEX_FILE: join(scratch, 'index') };
    mkdirSync(cwd, { recursive: true });
    await git([...WHOLE_INDEX, 'read-tree', tree], { cwd, env });
    return await work({ repo, scratch, options: { cwd, env } });
  });
}

/** By raw path, each as a line for `update-index --index-info`. */
export type Entries = Map<string, string>;

/** From the rows of `ls-tree -r` or `ls-files --stage`. */
export function entriesOf(rows: string[], prefix = ''): Entries {
  return new Map(
    rows.map((row) => {
      const [, mode, id, name] = /^(\d+) (?:blob |commit )?(\w+)[^\t]*\t(.*)$/s.exec(row) ?? [];
      return [prefix + name, `${mode} ${id}\t${prefix}${name}`];
    }),
  );
}

export async function entriesIn(repo: Repository, tree: string): Promise<Entries> {
  return entriesOf(await treeRows(repo, tree));
}

/** A clean filter of the user's: its settings `clean` and `process`, as pairs of key and command. */
type Filter = [string, string][];

/** The settings of the filters that could load code from the working tree. Git LFS loads none. */
async function filterCommands(options: GitOptions): Promise<Filter> {
  const query = ['config', '-z', '--get-regexp', '^filter\\..*\\.(clean|process)$'];
  const rows = (await git(query, { ...options, allow: [1] })).matchAll(/([^\0\n]+)\n([^\0]*)\0/g);
  const settings = new Map([...rows].map(([, key = '', command = '']) => [key, command]));
  return [...settings].filter(([, command]) => command !== '' && !/^(\/\S*\/)?git[- ]lfs /.test(command));
}

/** The raw paths that have such a filter, each with it. */
export async function filtersOf(options: GitOptions, paths: string[]): Promise<Map<string, Filter>> {
  const foreign = await filterCommands(options);
  if (foreign.length === 0) return new Map();
  const fields = await gitRawList(['check-attr', '-z', '--stdin', 'filter'], { ...options, input: rawInput(paths) });
  return new Map(
    paths.flatMap((path, at) => {
      const name = fromRaw(fields[3 * at + 2] as string);
      const commands = foreign.filter(([key]) => key.replace(/^filter\.|\.\w+$/g, '') === name);
      return commands.length > 0 ? [[path, commands]] : [];
    }),
  );
}

type File = Pick<RawChange, 'raw' | 'entry'>;
type Add = (files: File[], settings?: string[], env?: Record<string, string>) => Promise<void>;

/**
 * A filter runs unconfined, and may load code from the folder that it starts in, as `python -m` does. So it starts
 * among the files of `trusted`, and reads the file from a pipe. One that is told the file's name finds nothing there:
 * it could run the agent's version, and would take the size or the content of the old one.
 */
async function addFiltered(
  { repo, options }: Stage,
  trusted: string,
  file: File,
  commands: Filter,
  add: Add,
): Promise<void> {
  const { GIT_WORK_TREE, GIT_INDEX_FILE } = options.env;
  const isNamed = commands.some(([key, command]) => key.endsWith('.process') || command.includes('%f'));
  const tree = isNamed ? await amend(repo, trusted, [{ entry: file.entry.replace(/^\d+/, '0') }]) : trusted;
  await git(['read-tree', '--reset', '-u', tree], inSnapshotRepo(repo, { GIT_WORK_TREE, GIT_INDEX_FILE }));
  const start = 'cd "$LH_TRUSTED" || exit; GIT_WORK_TREE=$LH_TRUSTED';
  const settings = commands.flatMap(([key, command]) => ['-c', `${key}=${start}; ${command}`]);
  await add([file], settings, { LH_TRUSTED: GIT_WORK_TREE });
}

/** Git obeys a `.gitattributes` that it ignores, which no snapshot holds. Its filter may be there to keep secrets out. */
async function copyIgnoredAttributes(repo: Repository, files: File[], stage: string): Promise<void> {
  const folders = new Set(['', ...files.flatMap(({ raw }) => foldersAbove(raw))]);
  const lstat = lstatWithin(repo.root);
  const local = [...folders]
    .map((folder) => child(folder, '.gitattributes'))
    .filter((raw) => typeof lstat(raw) === 'object' && !lstatWithin(stage)(raw));
  if (local.length === 0) return;
  const options = { cwd: repo.root, input: rawInput(local), allow: [1] };
  for (const raw of await gitRawList(['check-ignore', '-z', '--stdin'], options)) {
    const content = readPlainFile(join(repo.root, fromRaw(raw)), MAX_FILE_BYTES);
    if (typeof content !== 'string') writeFileSync(diskPath(stage, raw), content);
  }
}

export interface Adding {
  /** What the index holds: a commit or its tree. */
  onto: string;
  /** The working tree, with its attributes. */
  snapshot: string;
  /** A commit that no agent has written to. */
  trusted: string;
  /** To compare only: nothing is stored, and a file that cannot be added gets no entry. */
  dry?: boolean;
}

/** The entries that `git add` makes of these files of a snapshot. */
export async function asAdded(repo: Repository, adding: Adding, files: File[]): Promise<Entries> {
  const { onto, snapshot, trusted, dry } = adding;
  if (files.length === 0) return new Map();
  const attributes = (await rawChanges(repo, onto, snapshot)).filter(({ raw }) => ATTRIBUTES.test(raw));
  const gone = attributes.flatMap(({ raw, status }) => (status === 'deleted' ? raw : []));
  const present = [...files, ...attributes.filter(({ status }) => status !== 'deleted')];
  return onStage(repo, onto, async ({ options }) => {
    await checkOut(
      repo,
      present.map(({ entry }) => entry),
      options.cwd,
    );
    await copyIgnoredAttributes(repo, files, options.cwd);
    // Git would convert a file as new as the index again whenever it writes the index.
    for (const { raw } of files) lutimesSync(diskPath(options.cwd, raw), 1, 1);
    const update = [...WHOLE_INDEX, 'update-index', '-z'];
    if (gone.length > 0) await git([...update, '--force-remove', '--stdin'], { ...options, input: rawInput(gone) });

    // Attributes can change as the index does, so a filter that was not foreseen must not start here.
    const off = (await filterCommands(options)).flatMap(([key]) => ['-c', `${key}=exit 1`]);
    const added = new Set<string>();
    const add: Add = async (some, settings = [], env = {}) => {
      const paths = some.map(({ raw }) => raw);
      let said = '';
      const warned = (text: string) => (said = text);
      const args = [...off, ...settings, ...update, '--add', '--replace', ...(dry ? ['--info-only'] : []), '--stdin'];
      await git(args, { cwd: options.cwd, env: { ...options.env, ...env }, input: rawInput(paths), warned });
      // Git goes on with the bytes as they are if a filter fails, and the filter may be there to keep secrets out.
      if (!dry && /^error: /m.test(said)) throw new GitError(said);
      for (const path of paths) added.add(path);
    };
    const refuse = (what: string) => (error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      if (!dry) throw new InputError(`${what}. ${error.message.replace('git -c: ', '')}`);
    };
    const regular = files.flatMap(({ raw, entry }) => (entry.startsWith('100') ? raw : []));
    const filters = await filtersOf(options, regular);
    await add(files.filter(({ raw }) => !filters.has(raw))).catch(refuse('Git cannot add the files'));
    if (filters.size > 0) {
      await onStage(repo, trusted, async (stage) => {
        for (const file of files.filter(({ raw }) => filters.has(raw))) {
          const failure = refuse(`The clean filter for ${fromRaw(file.raw)} failed`);
          await addFiltered(stage, trusted, file, filters.get(file.raw) as Filter, add).catch(failure);
        }
      });
    }
    const entries = entriesOf(await gitRawList([...WHOLE_INDEX, 'ls-files', '-z', '--stage'], options));
    return new Map([...entries].filter(([path]) => added.has(path)));
  });
}

/** The submodules of a commit, and of the index. A snapshot holds their files as if they were the project's. */
export async function submodulesOf(repo: Repository, commit: string): Promise<string[]> {
  const lists = await Promise.all([
    gitRawList(['ls-tree', '-r', '-d', '-z', commit], inSnapshotRepo(repo)),
    indexRows(repo).then(rawList),
  ]);
  const links = lists.flat().filter(isSubmoduleRow);
  return [...new Set(links.map((entry) => fromRaw(pathOfRow(entry))))];
}

/** `snapshot`, without the raw paths `gone`, and with the raw paths `restored` as a checkout of `commit` writes them. */
export function withCommitted(
  repo: Repository,
  snapshot: string,
  commit: string,
  { gone, restored }: { gone: string[]; restored: string[] },
): Promise<string> {
  return onStage(repo, commit, async ({ scratch, options }) => {
    await git([...WHOLE_INDEX, 'checkout-index', '-z', '--stdin'], { ...options, input: rawInput(restored) });
    const raw = inSnapshotRepo(repo, { GIT_WORK_TREE: options.cwd, GIT_INDEX_FILE: join(scratch, 'raw') });
    await git(['read-tree', snapshot], raw);
    await git(['update-index', '--force-remove', '-z', '--stdin'], { ...raw, input: rawInput(gone) });
    await git(['update-index', '--add', '--replace', '-z', '--stdin'], { ...raw, input: rawInput(restored) });
    return git(['write-tree'], raw);
  });
}
