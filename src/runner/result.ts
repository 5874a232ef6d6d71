import type { Ending } from '../journal/calls.ts';
import type { Run } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import type { Branch } from '../pull-request/branch.ts';
import { currentHistory } from '../recovery/dead-rounds.ts';
import { type RunReport, reportOf } from '../report/report.ts';
import { lines } from '../system/text.ts';
import { summarise } from './summary.ts';

/** The last line of `run --json`, and what `notify` gets. It is public: add to it, and take nothing away. */
export interface Result {
  type: 'result';
  status: Run['status'] | 'not-started';
  cause: Ending['cause'];
  summary: string;
  run: RunReport | null;
  /** The project's folder, in the worktree that the run is in. */
  folder: string;
  /** Under `--worktree`, unless the rounds could not be committed. */
  branch?: Branch;
}

/** What became of a worktree's branch, and that in words. */
export interface Delivery {
  branch?: Branch;
  text: string;
}

export function resultOf(project: Project, id: string | null, ending: Ending, delivery?: Delivery): Result {
  const history = id === null ? null : currentHistory(project, id);
  return {
    type: 'result',
    status: history?.run.status ?? 'not-started',
    cause: ending.cause,
    summary: lines(summarise(history, ending), delivery?.text),
    run: history && reportOf(history),
    folder: project.root,
    branch: delivery?.branch,
  };
}
