import type { Ending } from '../journal/calls.ts';
import type { Run } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import type { Branch } from '../pull-request/branch.ts';
import { currentReport } from '../recovery/current-report.ts';
import { type RunJson, runJson } from '../report/json.ts';
import { summarise } from '../report/summary.ts';
import { lines } from '../system/text.ts';

/** The last line of `run --json`, and what `notify` gets. It is public: add to it, and take nothing away. */
export interface Result {
  type: 'result';
  status: Run['status'] | 'not-started';
  cause: Ending['cause'];
  summary: string;
  run: RunJson | null;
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
  const report = id === null ? null : currentReport(project, id);
  return {
    type: 'result',
    status: report?.status ?? 'not-started',
    cause: ending.cause,
    summary: lines(summarise(report, ending), delivery?.text),
    run: report && runJson(report),
    folder: project.root,
    branch: delivery?.branch,
  };
}
