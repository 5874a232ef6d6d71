// Work on many refs at once, which takes git's standard input.

import { git } from './git.ts';
import type { KeptRef } from './ordinary.ts';
import type { Repository } from './repository.ts';

export async function deleteRefs(repo: Repository, refs: KeptRef[]): Promise<void> {
  const input = refs.map(({ name, commit }) => `delete ${name} ${commit}\n`).join('');
  if (input) await git(['update-ref', '--no-deref', '--stdin'], { cwd: repo.root, input });
}

/**
 * The bytes of the objects that these refs keep and that neither `others` nor the files of HEAD do. A file that is
 * also further back in the user's history is counted, since finding that out would mean walking all of it.
 */
export async function bytesKeptBy(repo: Repository, refs: KeptRef[], others: KeptRef[]): Promise<number> {
  if (refs.length === 0) return 0;
  const shared = ['HEAD', ...others.map(({ commit }) => commit)].map((commit) => `^${commit}^{tree}`);
  const input = `${[...refs.map(({ commit }) => commit), ...shared].join('\n')}\n`;
  const args = ['rev-list', '--objects', '--disk-usage', '--ignore-missing', '--stdin'];
  return Number(await git(args, { cwd: repo.root, input }));
}
