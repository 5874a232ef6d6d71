import { basename } from 'node:path';
import { agentNames } from '../../config/lh-toml.ts';
import { installedHosts } from '../../hosts/hosts.ts';
import type { HostName } from '../../hosts/layout.ts';
import { AGENTS, agentTitle } from '../../hosts/worker.ts';
import { type LedgerFigures, readLedgerFigures } from '../../ledger/figures.ts';
import type { Calls } from '../../project/calls.ts';
import { waitingNotes } from '../../project/notes.ts';
import { activeRunner } from '../../runner/control.ts';
import { attempt } from '../../system/errors.ts';
import { type ActivityView, activityView, aroundCall } from './activity.ts';
import { stateAfter, type TaskSummary, taskSummary, type WorkState } from './call-views.ts';
import type { Launch } from './launcher.ts';
import { endingOf } from './run-view.ts';
import type { RunSummary } from './runs.ts';
import type { Driver, Worktree } from './worktrees.ts';

export interface Listing {
  /** Its name, if `run --worktree` made it and the server was started in another. */
  worktree: string | null;
  /** Newest first. */
  runs: RunSummary[];
  /** Newest first. */
  tasks: TaskSummary[];
}

/** One worktree as it is now. */
export interface Overview extends Listing {
  name: string;
  folder: string;
  installed: boolean;
  /** The programs that have the kit's hooks here. */
  hosts: HostName[];
  /** Those that can play a role under `run`. */
  agents: { name: string; title: string }[];
  /** Every worktree's, the server's own first. */
  listings: Listing[];
  /** The worktree in which something last happened. */
  leading: string | null;
  /** Notes that wait for the next run. */
  waitingNotes: string[];
  activity: ActivityView | null;
  driver: Driver;
  launch: Launch | null;
  ledger: LedgerFigures;
}

function activityOf(worktree: Worktree, { latest, waiting }: Calls, driver: Driver): ActivityView | null {
  const { project, runs, launcher } = worktree;
  if (!driver) return null;
  if (driver === 'session') return activityView(project, runs.latest(), null);
  if (latest?.doing) return activityView(project, waiting?.opensRun ? null : runs.latest(), latest);
  return aroundCall(
    latest,
    activeRunner(project)?.startedAt ?? launcher.latest()?.startedAt ?? new Date().toISOString(),
  );
}

/** The latest run's status says neither that it is being worked on, nor that the work has broken off. */
function stateOf({ runs }: Worktree, { id, status }: RunSummary, calls: Calls, now: ActivityView | null): WorkState {
  if (status !== 'open' && status !== 'paused') return status;
  if (now && !calls.waiting?.opensRun) return now.what === 'waiting' ? 'waiting' : 'running';
  const ending = status === 'open' && endingOf(runs.report(id));
  return ending ? stateAfter(ending) : status;
}

/** A worktree's runs and tasks, and who is at work there. */
export function listingOf(worktree: Worktree): Listing & Pick<Overview, 'driver' | 'activity'> {
  const driver = worktree.driver();
  const calls = worktree.runs.calls();
  const activity = activityOf(worktree, calls, driver);
  const runs = worktree.runs.summaries();
  const [latest] = runs;
  if (latest) {
    latest.state = stateOf(worktree, latest, calls, activity);
    latest.version += `:${calls.stamp}`;
  }
  const waiting = (calls.waiting?.opensRun && calls.latest) || undefined;
  const tasks = calls.tasks
    .map((task) => taskSummary(task, waiting))
    // A call learns of its run a moment after that has opened.
    .filter((task) => task.waiting || task.state === 'dropped');
  return { worktree: worktree.name, runs, tasks: tasks.reverse(), driver, activity };
}

function latestIn({ runs: [run], tasks: [task] }: Listing): string {
  return (task?.waiting ? task.startedAt : run?.updatedAt) ?? '';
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
    leading: listings.reduce((one, other) => (latestIn(other) > latestIn(one) ? other : one)).worktree,
    waitingNotes: waitingNotes(project).map(({ text }) => text),
    launch: launcher.latest(),
    ledger: readLedgerFigures(project.repo.privateDir),
  };
}
