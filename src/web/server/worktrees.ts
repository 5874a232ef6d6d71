import { worktreesOf } from '../../git/run-worktrees.ts';
import type { Project } from '../../project/project.ts';
import { projectIn } from '../../runner/worktree/open.ts';
import { Launcher } from './launcher.ts';
import { Worktree } from './worktree.ts';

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
