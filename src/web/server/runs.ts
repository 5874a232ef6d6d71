import { statSync } from 'node:fs';
import type { History } from '../../journal/history.ts';
import type { Run } from '../../journal/state.ts';
import type { Calls } from '../../project/calls.ts';
import { readCalls } from '../../project/calls.ts';
import type { Project } from '../../project/project.ts';
import { currentHistory } from '../../recovery/current-report.ts';
import { overdueEvents } from '../../recovery/dead-rounds.ts';
import { type RunReport, reportOf } from '../../report/run.ts';
import { clip } from '../../system/text.ts';
import type { WorkState } from './call-views.ts';
import { Refusal } from './http.ts';

export interface RunSummary {
  id: string;
  /** Changes whenever the run's views do. */
  version: string;
  goal: string;
  status: Run['status'] | 'damaged';
  state: WorkState;
  rounds: number;
  updatedAt: string | null;
}

const HISTORIES_KEPT = 3;

interface Reading {
  stamp: string;
  /** Null when the journal cannot be read. */
  run: Run | null;
}

/** A worktree's runs and calls. A journal is replayed only when it has changed, so that a poll costs one `stat` a run. */
export class Runs {
  private readonly readings = new Map<string, Reading>();
  private readonly recent = new Map<string, History>();
  private readonly reports = new WeakMap<History, { key: string; report: RunReport }>();

  constructor(private readonly project: Project) {}

  /** Newest first. A journal that cannot be read is listed as damaged, and takes no other with it. */
  summaries(): RunSummary[] {
    const summaries = this.project.store.ids().map((id): RunSummary => {
      const { stamp, run } = this.reading(id);
      const status = run?.status ?? 'damaged';
      return {
        id,
        version: `${stamp}:${run?.round?.verdict}`,
        goal: run ? clip(run.goal, 200) : `Run ${id}`,
        ...{ status, state: status },
        rounds: run?.round?.n ?? 0,
        updatedAt: run?.updatedAt ?? null,
      };
    });
    return summaries.reverse();
  }

  latest(): Run | null {
    const id = this.project.store.latestId();
    return id === undefined ? null : this.reading(id).run;
  }

  /** `id` may be anything: it becomes a path only if it is one of the store's. */
  report(id: string): RunReport {
    if (!this.project.store.ids().includes(id)) throw new Refusal(404, 'There is no such run in this repository.');
    const history = (this.isCurrent(id) && this.recent.get(id)) || this.replay(id);
    const [calls, isLatest] = [this.calls(), this.project.store.latestId() === id];
    const key = `${calls.stamp}:${isLatest}`;
    const held = this.reports.get(history);
    const report = held?.key === key ? held.report : reportOf(history, { calls, isLatest });
    this.reports.set(history, { key, report });
    return report;
  }

  calls(): Calls {
    return readCalls(this.project);
  }

  private stamp(id: string): string {
    const stats = statSync(this.project.store.journal(id), { bigint: true, throwIfNoEntry: false });
    return `${stats?.size}:${stats?.ctimeNs}`;
  }

  /** A round can die without a word in the journal. */
  private isCurrent(id: string): boolean {
    const known = this.readings.get(id);
    return known?.stamp === this.stamp(id) && (!known.run || overdueEvents(known.run).length === 0);
  }

  private reading(id: string): Reading {
    try {
      if (!this.isCurrent(id)) this.replay(id);
    } catch {
      // The run's own page gives the cause.
    }
    return this.readings.get(id) ?? { stamp: '', run: null };
  }

  private replay(id: string): History {
    const stamp = this.stamp(id);
    this.readings.set(id, { stamp, run: null });
    this.recent.delete(id);
    const history = currentHistory(this.project, id);
    this.readings.set(id, { stamp, run: history.run });
    this.recent.set(id, history);
    for (const old of [...this.recent.keys()].slice(0, -HISTORIES_KEPT)) this.recent.delete(old);
    return history;
  }
}
