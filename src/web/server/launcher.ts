import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { latestCall, nextCallNumber } from '../../project/calls.ts';
import type { Project } from '../../project/project.ts';
import { describeCall } from '../../report/calls.ts';
import type { News } from '../../runner/progress.ts';
import { attempt, messageOf } from '../../system/errors.ts';
import { parseStored } from '../../system/stored-json.ts';
import { clipStart } from '../../system/text.ts';
import { inFormWords } from './form-words.ts';

/** The answer to a start. `refusal` is null once `run` has the task on record. */
export interface Launched {
  refusal: string | null;
}

/** The latest `run` that this server started. */
export interface Launch {
  state: 'running' | 'finished' | 'failed';
  /** Why it ended. */
  message: string;
  /** What `run` warned of as it started. */
  warnings: string[];
  /** The task, the answer or the follow-up. */
  text: string;
  /** Whether it was to open a run, or to go on with one. */
  fresh: boolean;
  /** The latest run when it was started. */
  after: string | null;
  startedAt: string;
  endedAt: string | null;
}

const MAX_MESSAGE = 8000;
const POLL_MS = 100;

const OUTPUT = 'run.jsonl';

/**
 * Starts the kit's own `run`. It is detached and writes to files, so it outlives this server: closing a viewer must
 * not cost hours of work. The files are in the private folder, where no agent can change the task on its way.
 */
export class Launcher {
  private launch: Launch | null = null;
  private child: ChildProcess | undefined;

  constructor(
    private readonly home: Project,
    private readonly cli: string[],
    /** Where it is to work, if not at home. That may be yet to be made. */
    private readonly worktree?: { name: string; find(): Promise<Project | undefined> },
  ) {}

  get running(): boolean {
    return this.launch?.state === 'running';
  }

  latest(): Launch | null {
    return this.launch;
  }

  /** For the moment before `run` can be asked to stop. */
  cancel(): void {
    this.child?.kill();
  }

  /**
   * Returns once the call is on record, which tells all but its warnings, or has been refused. Call it only when no `run`
   * is at work, since it writes over the files of the last.
   */
  async start({ text, fresh, options }: Pick<Launch, 'text' | 'fresh'> & { options: string[] }): Promise<Launched> {
    const startedAt = new Date().toISOString();
    const unknown = { message: '', warnings: [], after: null, endedAt: null };
    const launch: Launch = { ...unknown, state: 'running', text, fresh, startedAt };
    this.launch = launch;
    const before = await this.project();
    launch.after = before?.store.latestId() ?? null;
    const n = before ? nextCallNumber(before) : 1;
    const recorded = async () => {
      const project = await this.project();
      return project && nextCallNumber(project) > n ? latestCall(project) : null;
    };

    const end = async (complaint: string) => {
      const call = await recorded();
      launch.message = call ? describeCall(call) : clipStart(complaint, MAX_MESSAGE);
      launch.endedAt = new Date().toISOString();
      launch.state = call?.run ? 'finished' : 'failed';
    };
    void this.run(text, [...(fresh ? [] : ['--resume']), ...options])
      .catch(messageOf)
      .then(end);
    while (launch.state === 'running' && !((await recorded()) && this.opening()))
      await sleep(POLL_MS, undefined, { ref: false });
    if (!(await recorded())) return { refusal: inFormWords(launch.message) };
    launch.warnings = this.opening()?.warnings.map(inFormWords) ?? [];
    return { refusal: null };
  }

  private async project(): Promise<Project | undefined> {
    return this.worktree ? this.worktree.find() : this.home;
  }

  private get folder(): string {
    const { home, worktree } = this;
    return join(home.repo.privateDir, 'web', worktree ? `in-${encodeURIComponent(worktree.name)}` : '');
  }

  /** The first line of `run --json`, once it is whole. */
  private opening(): Extract<News, { type: 'start' }> | undefined {
    return parseStored(attempt(() => readFileSync(join(this.folder, OUTPUT), 'utf8'))?.split('\n', 1)[0]);
  }

  /** Gives what it complained of, once it has ended. */
  private async run(text: string, options: string[]): Promise<string> {
    const { home, worktree, folder } = this;
    const [task, errors] = [join(folder, 'task.txt'), join(folder, 'errors.txt')];
    mkdirSync(folder, { recursive: true });
    writeFileSync(task, text);
    const what = [...(text.trim() ? [`--task=@${task}`] : []), ...(worktree ? [`--worktree=${worktree.name}`] : [])];
    const [program = '', ...args] = [...this.cli, 'run', '--json', ...what, ...options];
    const files = [openSync(join(folder, OUTPUT), 'w'), openSync(errors, 'w')];
    this.child = spawn(program, args, {
      cwd: home.cwd,
      detached: true,
      windowsHide: true,
      stdio: ['ignore', ...files],
    });
    this.child.unref();
    for (const fd of files) closeSync(fd);
    const [code, signal] = await once(this.child, 'exit');
    return readFileSync(errors, 'utf8').trim() || `\`run\` ended before it began (${signal ?? `exit code ${code}`}).`;
  }
}
