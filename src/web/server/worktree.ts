import { isUnfinished, runningRound } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { activeRunner } from '../../runner/control.ts';
import { isAlive } from '../../system/liveness.ts';
import { CallLog } from './call-log.ts';
import { Diffs } from './diffs.ts';
import { Histories } from './histories.ts';
import type { Launcher } from './launcher.ts';
import { Rollbacks } from './rollbacks.ts';
import { Spans } from './spans.ts';
import type { Overview } from './views.ts';

/** All that the server holds for one worktree. */
export class Worktree {
  readonly histories: Histories;
  readonly calls: CallLog;
  readonly diffs: Diffs;
  readonly spans: Spans;
  readonly rollbacks: Rollbacks;

  /** `name` is null for the one that the server was started in. */
  constructor(
    readonly name: string | null,
    readonly project: Project,
    readonly launcher: Launcher,
  ) {
    this.histories = new Histories(project);
    this.calls = new CallLog(project);
    this.diffs = new Diffs(project.repo);
    this.spans = new Spans(project);
    this.rollbacks = new Rollbacks(project);
  }

  driver(): Overview['driver'] {
    if (this.launcher.running || activeRunner(this.project)) return 'runner';
    const run = this.histories.latest();
    if (!isUnfinished(run)) return null;
    return runningRound(run) || (run.turn?.host && isAlive(run.turn.host)) ? 'codex' : null;
  }
}
