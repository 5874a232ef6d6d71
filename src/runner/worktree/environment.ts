import { readMark } from '../../git/run-worktrees.ts';
import { listFiles } from '../../git/user-index.ts';
import type { Project } from '../../project/project.ts';
import { ADDED_VARIABLES } from '../../system/environment.ts';
import { withRoot } from '../../system/paths.ts';
import { guardPath } from '../../system/search-path.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';

/** These name the user's own settings, wherever they keep them. */
const KEPT = /^(HOME|CODEX_HOME)$/;

/**
 * Moves this process into a worktree of the kit's. What the user's shell has set up for their checkout, such as an
 * activated `.venv`, would otherwise have the checks test that checkout's code.
 */
export async function enterWorktree({ repo, cwd }: Project): Promise<void> {
  const mark = readMark(repo);
  if (!mark) return;
  process.chdir(cwd);
  for (const [name, value = ''] of Object.entries(process.env)) {
    if (!KEPT.test(name) && value.includes(mark.source)) process.env[name] = withRoot(value, mark.source, repo.root);
  }
  guardPath();
  const files = await listFiles(repo, '--cached');
  const added = TOOLCHAINS.map(({ copy }) => copy?.worktreeEnv?.(repo.root, files));
  process.env[ADDED_VARIABLES] = JSON.stringify(Object.assign({}, ...added));
}
