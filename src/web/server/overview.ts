import { basename } from 'node:path';
import { agentNames } from '../../config/lh-toml.ts';
import { installedHosts } from '../../hosts/hosts.ts';
import { AGENTS, agentTitle } from '../../hosts/worker.ts';
import { readLedgerFigures } from '../../ledger/figures.ts';
import { waitingNotes } from '../../project/notes.ts';
import { activeRunner } from '../../runner/control.ts';
import { attempt } from '../../system/errors.ts';
import { activityView, aroundCall } from './activity.ts';
import type { Calls } from './call-log.ts';
import { lastEnding, standingAfter, taskSummary } from './call-views.ts';
import type { ActivityView, Listing, Overview, RunSummary, Standing } from './views.ts';
import type { Worktree } from './worktree.ts';

function activityOf(worktree: Worktree, { latest, waiting }: Calls, driver: Overview['driver']): ActivityView | null {
  const { project, histories, launcher } = worktree;
  if (!driver) return null;
  if (driver === 'codex') return activityView(project, histories.latest(), null);
  if (latest?.doing) return activityView(project, waiting?.opensRun ? null : histories.latest(), latest);
  return aroundCall(
    latest,
    activeRunner(project)?.startedAt ?? launcher.latest()?.startedAt ?? new Date().toISOString(),
  );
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

/** A worktree's runs and tasks, and who is at work there. */
export function listingOf(worktree: Worktree): Listing & Pick<Overview, 'driver' | 'activity'> {
  const driver = worktree.driver();
  const calls = worktree.calls.read();
  const activity = activityOf(worktree, calls, driver);
  const runs = worktree.histories.summaries();
  const [latest] = runs;
  if (latest) {
    latest.state = standingOf(worktree, latest, calls, activity);
    latest.version += `:${calls.stamp}`;
  }
  const waiting = (calls.waiting?.opensRun && calls.latest) || undefined;
  const tasks = calls.tasks
    .map((task) => taskSummary(task, waiting))
    // A call learns of its run a moment after that has opened.
    .filter((task) => task.waiting || task.state === 'dropped');
  return { worktree: worktree.name, runs, tasks: tasks.reverse(), driver, activity };
}

export function overviewOf(shown: Worktree, all: Worktree[]): Overview {
  const { project, launcher } = shown;
  const own = listingOf(shown);
  const listings = all.map((worktree) => (worktree === shown ? own : listingOf(worktree)));
  return {
    ...own,
    name: basename((all[0] ?? shown).project.root),
    folder: project.root,
    installed: project.installed,
    hosts: installedHosts(project.root),
    // Settings that cannot be read are for `run` to report.
    agents: (attempt(() => agentNames(project.root)) ?? AGENTS).map((name) => ({ name, title: agentTitle(name) })),
    listings: listings.map(({ worktree, runs, tasks }) => ({ worktree, runs, tasks })),
    waitingNotes: waitingNotes(project).map(({ text }) => text),
    launch: launcher.latest(),
    ledger: readLedgerFigures(project.repo.privateDir),
  };
}
