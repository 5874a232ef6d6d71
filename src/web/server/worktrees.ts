import { worktreesOf } from '../../git/run-worktrees.ts';
import { isUnfinished, runningRound } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { activeRunner } from '../../runner/control.ts';
import { projectIn } from '../../runner/worktree/open.ts';
import { isAlive } from '../../system/liveness.ts';
import { Diffs } from './diffs.ts';
import { Launcher } from './launcher.ts';
import { Rollbacks } from './rollbacks.ts';
import { Runs } from './runs.ts';

/** Who is at work: `lh-codex-kit run`, a session of the user's own, or nobody. */
export type Driver = 'runner' | 'session' | null;

/** All that the server holds for one worktree. */
export class Worktree {
  readonly runs: Runs;
  readonly diffs: Diffs;
  readonly rollbacks: Rollbacks;

  /** `name` is null for the one that the server was started in. */
  constructor(
    readonly name: string | null,
    readonly project: Project,
    readonly launcher: Launcher,
  ) {
    this.runs = new Runs(project);
    this.diffs = new Diffs(project.repo);
    this.rollbacks = new Rollbacks(project);
  }

  driver(): Driver {
    if (this.launcher.running || activeRunner(this.project)) return 'runner';
    const run = this.runs.latest();
    if (!isUnfinished(run)) return null;
    return runningRound(run) || (run.turn?.host && isAlive(run.turn.host)) ? 'session' : null;
  }
}

/** What a request's handler is given: the worktree that its `worktree` parameter names, or else the server's own. */
export interface InWorktree {
  Variables: { worktree: Worktree };
}

/** The worktree that the server was started in, and those that `run --worktree` has made. */
export class Worktrees {
  readonly home: Worktree;
  private readonly launchers = new Map<string, Launcher>();
  private known = new Map<string, Promise<Worktree>>();

  /** `cli` is the command line that runs the kit. */
  constructor(
    project: Project,
    private readonly cli: string[],
  ) {
    this.home = new Worktree(null, project, new Launcher(project, cli));
  }

  /** A launcher comes before its worktree, which its first `run` makes. */
  launcherFor(name: string): Launcher {
    const find = async () => (await this.named(name))?.project;
    const launcher = this.launchers.get(name) ?? new Launcher(this.home.project, this.cli, { name, find });
    this.launchers.set(name, launcher);
    return launcher;
  }

  async named(name: string): Promise<Worktree | undefined> {
    return (await this.all()).find((worktree) => worktree.name === name);
  }

  /** The server's own comes first. One that is being removed is left out. */
  async all(): Promise<Worktree[]> {
    const { repo } = this.home.project;
    const others = worktreesOf(repo).filter(({ root }) => root !== repo.root);
    const open = async (made: (typeof others)[number]) =>
      new Worktree(made.name, await projectIn(made), this.launcherFor(made.name));
    this.known = new Map(others.map((made) => [made.name, this.known.get(made.name) ?? open(made)]));
    const opened = await Promise.all(
      [...this.known].map(([name, worktree]) => worktree.catch(() => void this.known.delete(name))),
    );
    return [this.home, ...opened.filter((worktree) => worktree !== undefined)];
  }
}
