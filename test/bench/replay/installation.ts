// The kit in the scratch clone, seen only through its command line and the files that it documents.
import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { parse } from 'yaml';
import type { RunJson } from '../../../src/report/json.ts';
import type { Fixture } from '../../support/fixture.ts';

export const SECTION = /<!-- lh-codex-kit:begin -->.*<!-- lh-codex-kit:end -->\n?/s;

export interface Checks {
  all: string[];
  /** Those that run tests: all but linters, type checkers and formatters. */
  suites: string[];
  /** The policy's. */
  build?: string;
}

/** AGENTS.md is often a link to another agent's instructions. */
export const instructionsFile = (project: Fixture): string =>
  relative(project.repo, realpathSync(project.path('AGENTS.md')));

export async function kit(project: Fixture, ...args: string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await project.kit(args, { timeout: 0 });
  if (exitCode !== 0) throw new Error(`\`${args.join(' ')}\` exited with ${exitCode}:\n${stdout}\n${stderr}`);
  return String(stdout);
}

export const latestRun = async (project: Fixture): Promise<RunJson | null> =>
  JSON.parse(await kit(project, 'status', '--json')).run;

function checksOf(project: Fixture): Checks {
  const policy = parse(/```yaml lh-policy\n(.*?)```/s.exec(project.read('AGENTS.md'))?.[1] ?? '');
  const checks = [policy?.checks ?? []]
    .flat()
    .map((check) => (typeof check === 'string' ? { run: check } : check))
    .filter(({ on }) => on !== 'edit');
  if (checks.length === 0) throw new Error('`init` found no check in this repository. Name one with --check CMD.');
  const suites = checks.filter(({ name }) => !/(^|-)(lint|typecheck|format)$/.test(name));
  return {
    build: policy?.build,
    all: checks.map(({ run }) => run),
    suites: (suites.length > 0 ? suites : checks).map(({ run }) => run),
  };
}

/** Puts the clone at `commit` and installs the kit, as a user who starts there would. */
export async function installAt(
  project: Fixture,
  commit: string,
  given: string[],
  flags: string[] = [],
): Promise<Checks & { said: string }> {
  project.git('reset', '-q', '--hard', commit);
  project.git('clean', '-q', '-f', '-d');
  const said = await kit(
    project,
    'init',
    '--yes',
    '--trust',
    ...flags,
    ...given.flatMap((check) => ['--check', check]),
  );
  return { ...checksOf(project), said };
}
