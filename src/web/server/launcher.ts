import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { latestCall, nextCallNumber } from '../../run/calls.ts';
import type { Project } from '../../run/project.ts';
import { describeCall } from '../../run/render/calls.ts';
import { ifPresent } from '../../system/files.ts';
import { clipStart } from '../../system/text.ts';
import type { Launch, Launched } from './views.ts';

const MAX_MESSAGE = 8000;
const POLL_MS = 100;

/**
 * Starts the kit's own `run`. It is detached and writes to files, so it outlives this server: closing a viewer must
 * not cost hours of work. The files are in the private folder, where no agent can change the task on its way.
 */
export class Launcher {
  private launch: Launch | null = null;
  private child: ChildProcess | undefined;

  constructor(
    private readonly project: Project,
    private readonly cli: string[],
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
   * Returns once the call is on record, which tells all the rest, or has been refused. Call it only when no `run` is at
   * work, since it clears away the files of the last.
   */
  async start({ text, fresh, options }: Pick<Launch, 'text' | 'fresh'> & { options: string[] }): Promise<Launched> {
    const { project } = this;
    const folder = join(project.repo.privateDir, 'web');
    const [task, errors] = [join(folder, 'task.txt'), join(folder, 'errors.txt')];
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    writeFileSync(task, text);
    const what = [...(fresh ? [] : ['--resume']), ...(text.trim() ? [`--task=@${task}`] : [])];
    const [program = '', ...args] = [...this.cli, 'run', '--json', ...what, ...options];
    const launch: Launch = {
      ...{ state: 'running', message: '', text, fresh, endedAt: null },
      after: project.store.latestId() ?? null,
      startedAt: new Date().toISOString(),
    };
    const n = nextCallNumber(project);
    const recorded = () => (nextCallNumber(project) > n ? latestCall(project) : null);
    const end = (otherwise: string) => {
      const call = recorded();
      const complaint = () => ifPresent(() => readFileSync(errors, 'utf8').trim()) || otherwise;
      launch.state = call?.run ? 'finished' : 'failed';
      launch.message = call ? describeCall(call) : clipStart(complaint(), MAX_MESSAGE);
      launch.endedAt = new Date().toISOString();
    };

    const files = [openSync(join(folder, 'run.jsonl'), 'w'), openSync(errors, 'w')];
    const how = { cwd: project.cwd, detached: true, windowsHide: true };
    this.child = spawn(program, args, { ...how, stdio: ['ignore', ...files] })
      .on('error', (error) => end(error.message))
      .on('exit', (code, signal) => end(`\`run\` ended before it began (${signal ?? `exit code ${code}`}).`));
    this.child.unref();
    for (const fd of files) closeSync(fd);
    this.launch = launch;
    while (launch.state === 'running' && !recorded()) await sleep(POLL_MS, undefined, { ref: false });
    return { refusal: recorded() ? null : launch.message };
  }
}
