import { parseArgs } from 'node:util';
import type { Command } from 'commander';
import { findProject } from '../project/project.ts';
import { adviseFor, IN_A_WORKTREE } from '../system/self.ts';

/** Before any command is loaded, because much of the advice is worded as its module loads. */
export function adviseAsAsked(args: string[]): void {
  const { worktree } = parseArgs({ args, strict: false, options: { worktree: { type: 'string' } } }).values;
  if (typeof worktree === 'string') adviseFor(worktree);
}

/** With `--worktree NAME`, the command acts as if it had been given in that worktree. `run` has an option of its own. */
export function addWorktreeOption(command: Command): void {
  if (command.name() === 'run' || !IN_A_WORKTREE.includes(command.name())) return;
  command.option('--worktree <name>', 'in the worktree that `run --worktree` made').hook('preAction', async () => {
    const { worktree: name } = command.opts();
    if (name === undefined) return;
    const { projectIn, requireWorktree } = await import('../runner/worktree/open.ts');
    const { enterWorktree } = await import('../runner/worktree/environment.ts');
    const project = await projectIn(requireWorktree(await findProject(process.cwd()), name));
    await enterWorktree(project);
  });
}
