// What `uninstall` cannot tell from the files. It is true of this clone only, so it is kept in the git directory.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { repoPath } from '../git/repo-path.ts';
import type { Repository } from '../git/repository.ts';
import type { Project } from '../project/project.ts';
import { ifPresent } from '../system/files.ts';
import { readStored } from '../system/stored-json.ts';
import type { FileEdit } from './changes.ts';

const Receipt = z.object({
  /** For each installation, by its folder from the repository's root: the kit's paths that were there before it. */
  installations: z.record(z.string(), z.array(z.string())),
  /** The folder that `init` made a trusted project. */
  trusted: z.optional(z.string()),
  /** The installation whose removal has begun, and has not finished. */
  leaving: z.optional(z.string()),
});
export type Receipt = z.infer<typeof Receipt>;

type Worktree = Pick<Repository, 'privateDir'>;

const pathOf = (repo: Worktree): string => join(repo.privateDir, 'install.json');
const textOf = (repo: Worktree): string | undefined => ifPresent(() => readFileSync(pathOf(repo), 'utf8'));

export function readReceipt(repo: Worktree): Receipt {
  // With none, all is as in a fresh clone.
  return Receipt.safeParse(readStored(pathOf(repo))).data ?? { installations: {} };
}

/** The kit's paths that were there before it, and so are the user's. */
export const pathsBefore = ({ repo, root }: Project): string[] =>
  readReceipt(repo).installations[repoPath(repo, root)] ?? [];

export function receiptChange(repo: Worktree, receipt: Receipt): FileEdit {
  const isEmpty = Object.keys(receipt.installations).length === 0 && !receipt.trusted && receipt.leaving === undefined;
  const path = pathOf(repo);
  return { name: path, path, text: textOf(repo), next: isEmpty ? undefined : `${JSON.stringify(receipt)}\n` };
}
