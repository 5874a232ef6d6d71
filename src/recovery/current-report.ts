import { type History, historyOf, stepsFrom } from '../journal/history.ts';
import type { Calls } from '../project/calls.ts';
import { readCalls } from '../project/calls.ts';
import type { Project } from '../project/project.ts';
import { type RunReport, reportOf } from '../report/run.ts';
import { endsOverdue } from './dead-rounds.ts';

/** A run's history as it stands now: a round whose session died shows as interrupted, though no hook has said so. */
export function currentHistory(project: Project, id: string): History {
  const recorded = project.store.history(id);
  const at = new Date().toISOString();
  const overdue = endsOverdue(project, recorded.run).map((event) => ({ ...event, at }));
  return overdue.length > 0 ? historyOf([...recorded.steps, ...stepsFrom(recorded.run, overdue)]) : recorded;
}

/** What every view of a run lays out. */
export function currentReport(project: Project, id: string, calls: Calls = readCalls(project)): RunReport {
  return reportOf(currentHistory(project, id), { calls, isLatest: project.store.latestId() === id });
}
