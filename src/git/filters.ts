import { git } from './git.ts';
import type { Repository } from './repository.ts';

/**
 * Options that turn the user's filters off, but for Git LFS, whose program is no file of the project's. Git starts a
 * filter among the files that it checks out, and those may be an agent's or a stranger's.
 */
export async function withoutFilters({ root }: Repository): Promise<string[]> {
  const keys = await git(['config', '--name-only', '--get-regexp', '^filter\\.'], { cwd: root, allow: [1] });
  const names = new Set(keys.match(/^filter\.(?!lfs\.).*\./gm));
  return [...names].flatMap((name) =>
    ['clean=', 'smudge=', 'process=', 'required=false'].flatMap((off) => ['-c', name + off]),
  );
}
