// Replays a clone's commits as rounds through the real Codex, and has the oracle judge each verdict.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installTarball } from '../../support/package.ts';
import { acceptFor } from './accept.ts';
import { type Class, classOf } from './classes.ts';
import { scratchClone } from './clone.ts';
import type { Commit } from './history.ts';
import { type Checks, installAt } from './installation.ts';
import { Oracle, type Truth } from './oracle.ts';
import { type Attempt, ReplayedRun, type RunRecord } from './runs.ts';

export interface Plan {
  repo: string;
  /** At least one, and none that is empty. */
  commits: Commit[];
  /** The kit to install. Without one, this checkout's build runs where it is. */
  tarball?: string;
  /** For `init --check`. */
  checks: string[];
  /** Installs a clone's dependencies, in place of a copy of the original's. */
  install?: string;
  oracleFile?: string;
  /** The oracle does not run again the checks of a commit that passed. */
  quick?: boolean;
}

export interface Row extends Commit {
  accept: string[];
  truth: Truth;
  rounds: Attempt[];
  class: Class;
}

export interface Replay {
  clone: string;
  commits: Row[];
  runs: (RunRecord & { baseline: string; checks: Checks })[];
}

/** `onRow` is called as each commit is done, with all that is known so far. */
export async function replay(plan: Plan, onRow: (row: Row, result: Replay) => void = () => {}): Promise<Replay> {
  const temporary = mkdtempSync(join(tmpdir(), 'lh-replay-'));
  const tidy = () => rmSync(temporary, { recursive: true, force: true, maxRetries: 3 });
  process.once('exit', tidy);
  const pending = [...plan.commits];
  const clone = () => scratchClone(plan.repo, (plan.commits[0] as Commit).parent, temporary, plan.install);
  let run: ReplayedRun | undefined;
  try {
    const project = clone();
    if (plan.tarball) await installTarball(project, plan.tarball);
    const oracle = new Oracle(plan.repo, clone, plan.oracleFile);
    const result: Replay = { clone: project.repo, commits: [], runs: [] };
    while (pending[0]) {
      const baseline = pending[0].parent;
      const checks = await installAt(project, baseline, plan.checks);
      run = new ReplayedRun(project, checks);
      for (let commit = pending.shift(); commit; commit = pending.shift()) {
        const accept = acceptFor(plan.repo, commit, checks.suites);
        const rounds = await run.replay(commit, accept);
        const truth = await oracle.judge(commit, checks, accept, plan.quick && rounds[0]?.verdict === 'pass');
        const row = { ...commit, accept, truth, rounds, class: classOf(rounds[0], truth) };
        result.commits.push(row);
        onRow(row, result);
        // Later rounds would be blamed for this one's work, so it becomes the baseline of a new run.
        if (rounds.at(-1)?.verdict !== 'pass') break;
      }
      result.runs.push({ baseline, checks, ...(await run.end()) });
    }
    return result;
  } finally {
    await run?.leave();
    process.off('exit', tidy);
    tidy();
  }
}
