// Files that git ignored, and that a change to the ignore rules, a move or `git add` has exposed.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathsIn } from '../../git/contents.ts';
import { fromRaw, toRaw } from '../../git/git.ts';
import { onceIgnored } from '../../git/ignored-record.ts';
import type { Repository } from '../../git/repository.ts';
import type { Snapshot } from '../../git/snapshot.ts';
import type { Change } from '../../git/trees.ts';
import { admit, noteWithheld } from '../../git/withholding.ts';
import { foldersAbove } from '../../git/worktree.ts';
import { repoPath } from '../../project/project.ts';
import { within } from '../../system/folders.ts';
import { resolvesWithin } from '../../system/paths.ts';
import { clip, listSome, oneLine } from '../../system/text.ts';
import type { AuditRules } from '../rules.ts';

type Waivers = Pick<AuditRules, 'dir' | 'waivers'>;

const MAX_SINGLE_FILES = 100;

/** The path that a waiver's subject is the name of, from `dir` or else from the root. It is never read as a glob. */
function namedBy(repo: Repository, dir: string, subject: string): string | undefined {
  const found = [join(repo.root, dir), repo.root].map((from) => resolve(from, subject)).find(existsSync);
  return found && resolvesWithin(repo.root, found) ? repoPath(repo, found) || undefined : undefined;
}

export function admitWaived(repo: Repository, { dir, waivers }: Waivers): Promise<void> {
  const names = waivers.flatMap(({ subject }) => namedBy(repo, dir, subject) ?? []);
  return admit(repo, names);
}

/** Names what the snapshot withholds, and what a waiver has let in. */
export async function judgeWithheld(
  repo: Repository,
  { dir, waivers }: Waivers,
  seen: Pick<Snapshot, 'tree' | 'withheld'>,
  changes: Change[],
): Promise<{ withheld: string[]; flags: string[] }> {
  noteWithheld(repo, seen.withheld);
  const withheld = seen.withheld.length > MAX_SINGLE_FILES ? await byFolder(repo, seen) : seen.withheld;
  const flags: string[] = [];
  if (withheld.length > 0) {
    flags.push(
      `git no longer ignores ${listSome(withheld, 10)}: left out of checkpoints and the kit's commits, but \`git add -A\` would add it. Ignore it again, or name it in \`may_change\` if it is to be committed`,
    );
  }
  for (const { subject, reason } of waivers) {
    const name = namedBy(repo, dir, subject);
    const added = changes.flatMap(({ path, status }) =>
      name && status === 'added' && within(name, path) ? toRaw(path) : [],
    );
    const admitted = await onceIgnored(repo, added, []);
    const waiver = `${JSON.stringify(subject)} (${clip(oneLine(reason), 300)})`;
    if (admitted.length > 0)
      flags.push(`waived by ${waiver}: git ignored ${listSome(admitted.map(fromRaw))} until now`);
  }
  return { withheld, flags };
}

/** Each as the topmost folder above it that holds no file of the tree, if there is one. */
async function byFolder(repo: Repository, { tree, withheld }: Pick<Snapshot, 'tree' | 'withheld'>): Promise<string[]> {
  const inUse = new Set((await pathsIn(repo, tree)).flatMap(foldersAbove));
  const named = withheld.map((path) => {
    const folder = foldersAbove(path).findLast((each) => !inUse.has(each));
    return folder === undefined ? path : `${folder}/`;
  });
  return [...new Set(named)];
}
