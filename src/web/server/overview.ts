import { basename } from 'node:path';
import { readLedgerFigures } from '../../ledger/figures.ts';
import { waitingNotes } from '../../run/notes.ts';
import { activeRunner } from '../../unattended/control.ts';
import { activityView } from './activity.ts';
import type { Calls } from './call-log.ts';
import { lastEnding, standingAfter, taskSummary } from './call-views.ts';
import type { ActivityView, Overview, RunSummary, Standing } from './views.ts';
import type { Worktree } from './worktree.ts';

function activityOf(worktree: Worktree, { latest, waiting }: Calls, driver: Overview['driver']): ActivityView | null {
  const { project, histories, launcher } = worktree;
  if (!driver) return null;
  const call = driver === 'runner' && latest?.doing ? latest : null;
  const hasRun = driver === 'codex' || (call && !waiting?.opensRun);
  const since = activeRunner(project)?.startedAt ?? launcher.latest()?.startedAt ?? new Date().toISOString();
  return activityView(project, hasRun ? histories.latest() : null, call, since);
}

/** The latest run's status says neither that it is being worked on, nor that the work has broken off. */
function standingOf(
  { histories }: Worktree,
  { id, status }: RunSummary,
  calls: Calls,
  now: ActivityView | null,
): Standing {
  if (status !== 'open' && status !== 'paused') return status;
  if (now && !calls.waiting?.opensRun) return now.what === 'waiting' ? 'waiting' : 'running';
  const ending =
    status === 'open' &&
    lastEnding(
      histories.of(id),
      calls.all.filter(({ run }) => run === id),
    );
  return ending ? standingAfter(ending) : status;
}

export function overviewOf(worktree: Worktree): Overview {
  const { project, histories, launcher } = worktree;
  const driver = worktree.driver();
  const calls = worktree.calls.read();
  const activity = activityOf(worktree, calls, driver);
  const [latest, ...earlier] = histories.summaries();
  const waiting = calls.waiting?.opensRun ? calls.latest : null;
  const tasks = calls.tasks.map((task) => taskSummary(task, waiting ?? undefined));
  return {
    name: basename(project.root),
    installed: project.installed,
    runs: latest
      ? [
          {
            ...latest,
            state: standingOf(worktree, latest, calls, activity),
            version: `${latest.version}:${calls.stamp}`,
          },
          ...earlier,
        ]
      : [],
    // A call learns of its run a moment after that has opened.
    tasks: tasks.filter((task) => task.waiting || task.state === 'dropped').reverse(),
    waitingNotes: waitingNotes(project).map(({ text }) => text),
    ...{ driver, activity, launch: launcher.latest() },
    ledger: readLedgerFigures(project.repo.privateDir),
  };
}
