import type { Command } from 'commander';
import { findProject } from '../project/project.ts';
import { stopRunner } from '../runner/control.ts';
import { advice } from '../system/self.ts';
import { print } from './terminal.ts';

const OUTCOMES = {
  none: 'No `run` is at work in this worktree. In plain `codex` or `claude`, press Esc.',
  stopped: `Stopped. Go on with ${advice('run --resume')}.`,
  forced: `The runner did not answer, so its work was ended by force. Go on with ${advice('run --resume')}.`,
} as const;

export function addStop(program: Command): void {
  program
    .command('stop')
    .description("stop this worktree's unattended run; it can be resumed")
    .action(async () => print(OUTCOMES[await stopRunner(await findProject(process.cwd()))]));
}
