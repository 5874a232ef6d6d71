// Tasks from spans of a repository's history. An agent gets the commits' messages, and neither their code nor their tests.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { workspaceSandbox } from '../../../src/hosts/codex/sandbox.ts';
import { enterEnvironment } from '../../support/environment.ts';
import type { Fixture } from '../../support/fixture.ts';
import { scratchClone } from '../replay/clone.ts';
import { type Commit, git } from '../replay/history.ts';
import { testChanges } from '../replay/test-paths.ts';

export interface Source {
  repo: string;
  /** The command that runs the tests. */
  check: string;
  /** Installs a clone's dependencies, in place of a copy of the original's. */
  install?: string;
  temporary: string;
}

export interface Task {
  commits: Commit[];
  text: string;
}

/** The span's first parent as a repository of one commit, so that git shows nothing of what came later. */
export function startOf({ repo, temporary, install }: Source, { commits }: Task): Fixture {
  const project = scratchClone(repo, commits[0].parent, temporary, install);
  const excluded = project.exists('.git/info/exclude') ? readFileSync(project.path('.git/info/exclude')) : '';
  rmSync(project.path('.git'), { recursive: true });
  project.git('init', '-q', '-b', 'main');
  writeFileSync(project.path('.git/info/exclude'), excluded);
  project.commit();
  return project;
}

/** Puts these files as the span leaves them. An agent's code may run here, so all of it happens in Codex's sandbox. */
async function passesWith(
  { repo, check }: Source,
  { commits }: Task,
  project: Fixture,
  paths: string[],
): Promise<boolean> {
  const end = commits.at(-1).id;
  const kept = git(repo, ['ls-tree', '-r', '-z', '--name-only', end, '--', ...paths])
    .split('\0')
    .filter(Boolean);
  const archive = `${project.dir}/hidden.tar`;
  git(repo, ['archive', '-o', archive, end, '--', ...kept]);
  const script = 'check=$1; shift; rm -f -- "$@" && tar xf "$0" && CI=1 sh -c "$check"';
  const leave = enterEnvironment(project.env);
  const command = workspaceSandbox(project.repo, { network: false })(['sh', '-c', script, archive, check, ...paths]);
  leave();
  return (await project.exec(command, { timeout: 1_800_000 })).exitCode === 0;
}

const pathsOf = (changes: Commit['changes']) => [...new Set(changes.map(({ path }) => path))];

export const isSolved = (source: Source, task: Task, project: Fixture): Promise<boolean> =>
  passesWith(source, task, project, pathsOf(task.commits.flatMap(testChanges)));

/** The latest spans whose tests fail before them and pass after. */
export async function* tasksOf(source: Source, history: Commit[], span: number): AsyncGenerator<Task> {
  for (let end = history.length; end >= span; ) {
    const commits = history.slice(end - span, end);
    const messages = commits.map(({ id }) => git(source.repo, ['show', '-s', '--format=%B', id]).trim());
    const task = { commits, text: `Make these changes, with tests:\n\n${messages.join('\n\n')}` };
    const project = commits.flatMap(testChanges).some(({ status }) => status !== 'deleted') && startOf(source, task);
    const all = pathsOf(commits.flatMap(({ changes }) => changes));
    const isTask =
      project && !(await isSolved(source, task, project)) && (await passesWith(source, task, project, all));
    if (project) rmSync(project.dir, { recursive: true, force: true });
    if (isTask) yield task;
    end -= isTask ? span : 1;
  }
}
