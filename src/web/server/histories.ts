import { statSync } from 'node:fs';
import type { Run } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import type { History } from '../../project/store.ts';
import { currentHistory, overdueEvents } from '../../recovery/dead-rounds.ts';
import { clip } from '../../system/text.ts';
import { Refusal } from './refusal.ts';
import type { RunSummary } from './views.ts';

const HISTORIES_KEPT = 3;

interface Reading {
  stamp: string;
  /** Null when the journal cannot be read. */
  run: Run | null;
}

/** The runs' histories. A journal is replayed only when it has changed, so that a poll costs one `stat` a run. */
export class Histories {
  private readonly readings = new Map<string, Reading>();
  private readonly recent = new Map<string, History>();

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
  of(id: string): History {
    if (!this.project.store.ids().includes(id)) throw new Refusal(404, 'There is no such run in this repository.');
    return (this.isCurrent(id) && this.recent.get(id)) || this.replay(id);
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
