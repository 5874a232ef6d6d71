// A linked worktree takes the hook scripts, and some of a host's settings, from the main checkout.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { repoPath } from '../git/repo-path.ts';
import type { Project } from '../project/project.ts';

export function mainCheckout({ repo }: Project): string {
  const main = realpathSync.native(dirname(repo.commonDir));
  const isLinked = dirname(dirname(dirname(repo.privateDir))) === realpathSync.native(repo.commonDir);
  return isLinked && existsSync(join(main, '.git')) ? main : repo.root;
}

/** The project's folder in the main checkout. */
export const inMainCheckout = (project: Project): string =>
  join(mainCheckout(project), repoPath(project.repo, project.root));
