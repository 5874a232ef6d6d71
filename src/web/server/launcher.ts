import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../run/project.ts';
import { attempt } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { clipStart } from '../../system/text.ts';
import type { Progress } from '../../unattended/progress.ts';
import type { Launch } from './views.ts';

const MAX_MESSAGE = 8000;

const contentOf = (file: string): string => (ifPresent(() => readFileSync(file, 'utf8')) ?? '').trim();

/** The last line of `run --json`, unless that is still being written. */
function lastProgress(file: string): Progress | undefined {
  const output = contentOf(file);
  return attempt(() => JSON.parse(output.slice(output.lastIndexOf('\n') + 1)));
}

/**
 * Starts the kit's own `run`. It is detached and writes to files, so it outlives this server: closing a viewer must
 * not cost hours of work. The files are in the private folder, where no agent can change the task on its way.
 */
export class Launcher {
  private launch: Launch | null = null;
  private child: ChildProcess | undefined;
  private readonly folder: string;
  private readonly output: string;

  constructor(
    private readonly project: Project,
    private readonly cli: string[],
  ) {
    this.folder = join(project.repo.privateDir, 'web');
    this.output = join(this.folder, 'run.jsonl');
  }

  get running(): boolean {
    return this.launch?.state === 'running';
  }

  latest(): Launch | null {
    if (!this.launch || !this.running) return this.launch;
    const last = lastProgress(this.output);
    return { ...this.launch, message: last?.type === 'retry' ? last.why : '' };
  }

  /** For the moment before `run` can be asked to stop. */
  cancel(): void {
    this.child?.kill();
  }

  /** Call it only when no `run` is at work, since it clears away the files of the last. */
  start({ text, fresh, options }: Pick<Launch, 'text' | 'fresh'> & { options: string[] }): void {
    const [task, errors] = [join(this.folder, 'task.txt'), join(this.folder, 'errors.txt')];
    rmSync(this.folder, { recursive: true, force: true });
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(task, text);
    const what = [...(fresh ? [] : ['--resume']), ...(text.trim() ? [`--task=@${task}`] : [])];
    const [program = '', ...args] = [...this.cli, 'run', '--json', ...what, ...options];
    const launch: Launch = {
      ...{ state: 'running', message: '', text, fresh, endedAt: null },
      after: this.project.store.latestId() ?? null,
      startedAt: new Date().toISOString(),
    };
    const end = (state: Launch['state'], message: string) => {
      this.launch = { ...launch, state, message: clipStart(message, MAX_MESSAGE), endedAt: new Date().toISOString() };
    };

    const files = [openSync(this.output, 'w'), openSync(errors, 'w')];
    const how = { cwd: this.project.cwd, detached: true, windowsHide: true };
    this.child = spawn(program, args, { ...how, stdio: ['ignore', ...files] })
      .on('error', (error) => end('failed', error.message))
      .on('exit', (code, signal) => {
        const last = lastProgress(this.output);
        if (last?.type === 'result') end(last.status === 'not-started' ? 'failed' : 'finished', last.summary);
        else end('failed', contentOf(errors) || `\`run\` ended without a result (${signal ?? `exit code ${code}`}).`);
      });
    this.child.unref();
    for (const fd of files) closeSync(fd);
    this.launch = launch;
  }
}
