import type { Project } from '../../run/project.ts';
import { isUnfinished, runningRound } from '../../run/state.ts';
import { isAlive } from '../../system/liveness.ts';
import { activeRunner } from '../../unattended/control.ts';
import { CallLog } from './call-log.ts';
import { Histories } from './histories.ts';
import { Launcher } from './launcher.ts';
import type { Overview } from './views.ts';

/** All that the server holds for one worktree. */
export class Worktree {
  readonly histories: Histories;
  readonly calls: CallLog;
  readonly launcher: Launcher;

  /** `cli` is the command line that runs the kit. */
  constructor(
    readonly project: Project,
    cli: string[],
  ) {
    this.histories = new Histories(project);
    this.calls = new CallLog(project);
    this.launcher = new Launcher(project, cli);
  }

  driver(): Overview['driver'] {
    if (this.launcher.running || activeRunner(this.project)) return 'runner';
    const run = this.histories.latest();
    if (!isUnfinished(run)) return null;
    return runningRound(run) || (run.turn?.host && isAlive(run.turn.host)) ? 'codex' : null;
  }
}
