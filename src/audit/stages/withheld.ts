// Files that git ignored, and that a change to the ignore rules, a move or `git add` has exposed.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathsIn } from '../../git/contents.ts';
import { fromRaw, toRaw } from '../../git/git.ts';
import { onceIgnored } from '../../git/ignored-record.ts';
import { foldersAbove } from '../../git/raw-paths.ts';
import { repoPath } from '../../git/repo-path.ts';
import type { Repository } from '../../git/repository.ts';
import type { Snapshot } from '../../git/snapshot.ts';
import { admit, noteWithheld } from '../../git/withholding.ts';
import { within } from '../../system/folders.ts';
import { resolvesWithin } from '../../system/paths.ts';
import type { Finding } from '../findings/findings.ts';
import type { AuditRules } from '../rules.ts';
import type { Stage } from '../stage.ts';

const MAX_SINGLE_FILES = 100;

/** The path that a waiver's subject is the name of, from `dir` or else from the root. It is never read as a glob. */
function namedBy(repo: Repository, dir: string, subject: string): string | undefined {
  const found = [join(repo.root, dir), repo.root].map((from) => resolve(from, subject)).find(existsSync);
  return found && resolvesWithin(repo.root, found) ? repoPath(repo, found) || undefined : undefined;
}

export function admitWaived(repo: Repository, { dir, waivers }: Pick<AuditRules, 'dir' | 'waivers'>): Promise<void> {
  const names = waivers.flatMap(({ subject }) => namedBy(repo, dir, subject) ?? []);
  return admit(repo, names);
}

/** Puts on record what a snapshot withholds, and gives the names by which to report it. */
export async function recordWithheld(repo: Repository, seen: Pick<Snapshot, 'tree' | 'withheld'>): Promise<string[]> {
  noteWithheld(repo, seen.withheld);
  return seen.withheld.length > MAX_SINGLE_FILES ? byFolder(repo, seen) : seen.withheld;
}

/** What the snapshot withholds, and what a waiver has let in. */
export const withheldFiles: Stage = async ({ auditor, rules, withheld, changes }) => {
  const { repo } = auditor.project;
  const found: Finding[] = withheld.length > 0 ? [{ kind: 'withheld', paths: withheld }] : [];
  for (const waiver of rules.waivers) {
    const name = namedBy(repo, rules.dir, waiver.subject);
    const added = changes.flatMap(({ path, status }) =>
      name && status === 'added' && within(name, path) ? toRaw(path) : [],
    );
    const admitted = await onceIgnored(repo, added, []);
    if (admitted.length > 0) found.push({ kind: 'ignored-let-in', waiver, paths: admitted.map(fromRaw) });
  }
  return found;
};

/** Each as the topmost folder above it that holds no file of the tree, if there is one. */
async function byFolder(repo: Repository, { tree, withheld }: Pick<Snapshot, 'tree' | 'withheld'>): Promise<string[]> {
  const inUse = new Set((await pathsIn(repo, tree)).flatMap(foldersAbove));
  const named = withheld.map((path) => {
    const folder = foldersAbove(path).findLast((each) => !inUse.has(each));
    return folder === undefined ? path : `${folder}/`;
  });
  return [...new Set(named)];
}
