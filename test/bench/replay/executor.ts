// The scripted executor, whose one command turns the parent's files into the commit's.
import { lstatSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Fixture } from '../../support/fixture.ts';
import type { Reply } from '../../support/model.ts';
import { say, shell } from '../../support/replies.ts';
import { quote } from './accept.ts';
import { type Commit, git, textAt } from './history.ts';
import { instructionsFile, SECTION } from './installation.ts';

/** An executor cannot write to `.git`, so the commit goes into an index outside it. */
function stage(project: Fixture, commit: Commit): { folder: string; env: { GIT_INDEX_FILE: string } } {
  const folder = mkdtempSync(join(project.dir, 'commit-'));
  const env = { GIT_INDEX_FILE: join(folder, 'index') };
  git(project.repo, ['read-tree', commit.id], env);
  return { folder, env };
}

export function executorOf(project: Fixture, commit: Commit): Reply[] {
  const { folder, env } = stage(project, commit);
  const staged = (name: string, content: string) => {
    writeFileSync(join(folder, name), content);
    return quote(join(folder, name));
  };
  const instructions = instructionsFile(project);
  const changes = commit.changes.filter(({ path }) => path !== instructions);
  const written = changes.flatMap(({ path, status }) => (status === 'deleted' ? [] : `${path}\0`));
  const commands = [
    ...changes
      .filter(({ status }) => status === 'deleted')
      .map(({ path }) => `rm -f ${quote(`./${path}`)}; rmdir -p "$(dirname ${quote(`./${path}`)})" 2>/dev/null`),
    `GIT_INDEX_FILE=${quote(env.GIT_INDEX_FILE)} git checkout-index -f -z --stdin < ${staged('paths', written.join(''))}`,
  ];
  if (changes.length < commit.changes.length) {
    const section = SECTION.exec(project.read(instructions))?.[0] ?? '';
    const text = textAt(project.repo, commit.id, instructions);
    const joined = SECTION.test(text) ? text.replace(SECTION, () => section) : `${text}\n${section}`;
    commands.push(`cat ${staged('instructions', joined)} > ${quote(instructions)}`);
  }
  return [
    shell(`sh ${staged('apply.sh', commands.join('\n'))}`, { yield_time_ms: 30_000 }),
    say('Applied the change.'),
  ];
}

/** The commit's paths that are not as it has them. A verdict on another tree says nothing about the commit. */
export function unapplied(project: Fixture, commit: Commit): string[] {
  const { env } = stage(project, commit);
  git(project.repo, ['update-index', '-q', '--refresh'], env);
  const differing = new Set(git(project.repo, ['diff-files', '-z', '--name-only'], env).split('\0'));
  const isFile = (path: string) => project.exists(path) && !lstatSync(project.path(path)).isDirectory();
  return commit.changes
    .filter(
      ({ path, status }) =>
        path !== instructionsFile(project) && (status === 'deleted' ? isFile(path) : differing.has(path)),
    )
    .map(({ path }) => path);
}
