// What a branch is compared with.
import { InputError } from '../system/errors.ts';
import { within } from '../system/folders.ts';
import { clip, oneLine } from '../system/text.ts';
import { commitOf } from './commits.ts';
import { fromRaw, git, gitBytes, gitRawList } from './git.ts';
import { type Oversized, signaturesOf } from './oversized.ts';
import type { Repository } from './repository.ts';
import { snapshot } from './snapshot.ts';
import { submodulesOf, withCommitted } from './staging.ts';
import { type Change, rawChanges } from './trees.ts';

const DEEPEN = 'Run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`.';

/** The commit that `ref` names, and the last one that HEAD shares with it. */
export async function mergeBaseWith(repo: Repository, ref: string): Promise<{ tip: string; commit: string }> {
  const ask = (...args: string[]) => git(args, { cwd: repo.root, allow: [1] });
  const name = clip(oneLine(ref), 80);
  const isShallow = (await ask('rev-parse', '--is-shallow-repository')) === 'true';
  const tip = await commitOf(repo, ref);
  if (!tip) {
    const remote = await commitOf(repo, `refs/remotes/origin/${ref}`);
    const advice = remote
      ? `Did you mean origin/${name}?`
      : isShallow
        ? `This clone is shallow. ${DEEPEN}`
        : 'Fetch it.';
    throw new InputError(`There is no commit "${name}" here. ${advice}`);
  }
  if (!(await commitOf(repo, 'HEAD'))) throw new InputError(`HEAD has no commit yet to compare with ${name}.`);
  const commit = await ask('merge-base', tip, 'HEAD');
  // Past the end of a shallow history there may be a later merge base, or commits with waivers.
  if (isShallow && (!commit || (await ask('rev-list', '-1', '--max-parents=0', 'HEAD', `^${tip}`, '--')))) {
    throw new InputError(`This clone is shallow, and lacks commits between HEAD and ${name}. ${DEEPEN}`);
  }
  if (!commit) throw new InputError(`HEAD and ${name} have no commit in common.`);
  return { tip, commit };
}

/** A file of a commit, through any links within it. */
export async function bytesAt(repo: Repository, commit: string, path: string): Promise<Buffer | undefined> {
  const args = ['cat-file', '--batch=%(objecttype)', '--follow-symlinks'];
  const answer = await gitBytes(args, { cwd: repo.root, input: `${commit}:${path}\n` });
  return answer.toString('latin1', 0, 5) === 'blob\n' ? answer.subarray(5, -1) : undefined;
}

/** The values of one trailer in the commits that HEAD has and `tip` does not, oldest first. */
export async function trailersSince(
  { root }: Repository,
  tip: string,
  key: string,
): Promise<{ commit: string; value: string }[]> {
  const format = `--format=%(trailers:key=${key},valueonly,unfold,separator=%x00)%x00`;
  const listing = await git(['rev-list', '--reverse', format, 'HEAD', `^${tip}`, '--'], { cwd: root });
  return [...listing.matchAll(/^commit (\w+)\n([^\n]*)/gm)].flatMap(([, commit = '', values = '']) =>
    values.split('\0').flatMap((value) => (value ? [{ commit, value }] : [])),
  );
}

export interface Comparison {
  /** A snapshot of the working tree, and the snapshot that it would give if the commit were checked out. */
  now: string;
  earlier: string;
  /** The files of the commit that both leave out for their size. */
  oversized: Oversized;
  /** Submodules that differ. Both snapshots hold their present files. */
  submodules: Change[];
}

/** Only what git sees as changed is taken from the commit, so line ends and filters make no other file differ. */
export async function compareWith(repo: Repository, commit: string): Promise<Comparison> {
  const { tree: now, oversized } = await snapshot(repo, commit);
  const flags = ['-z', '--no-renames', '--ignore-submodules=dirty'];
  const fields = await gitRawList(['diff-index', ...flags, commit, '--'], { cwd: repo.root });
  const restored: string[] = [];
  const submodules: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [before, after, , , letter] = (fields[at] as string).slice(1).split(' ');
    const raw = fields[at + 1] as string;
    const status = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified';
    if (before === '160000' || after === '160000') submodules.push({ path: fromRaw(raw), status });
    if (before !== '160000' && status !== 'added') restored.push(raw);
  }
  const moved = new Set(submodules.flatMap(({ path, status }) => (status === 'modified' ? [] : path)));
  const lasting = (await submodulesOf(repo, commit)).filter((folder) => !moved.has(folder));
  const unlike = await rawChanges(repo, commit, now);
  const gone = unlike
    .filter(({ path, status }) => status === 'added' && !lasting.some((folder) => within(folder, path)))
    .map(({ raw }) => raw);
  const committed = oversized.filter((name) => unlike.some(({ path }) => path === name));
  const earlier = await withCommitted(repo, now, commit, { gone, restored });
  return { now, earlier, oversized: signaturesOf(repo, committed), submodules };
}
