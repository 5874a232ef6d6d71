import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, isAbsolute, relative } from 'node:path';
import { execa } from 'execa';
import { isOlder, requireCodex } from '../../codex/version.ts';
import type { Project } from '../../run/project.ts';
import { listSome } from '../../system/text.ts';
import { type Finding, fail, ok, warn } from './finding.ts';

/** Hooks use the programs on the PATH, which need not be the ones that run this command. */
async function programFinding(program: string, name: string, least: string): Promise<Finding> {
  const { stdout } = await execa(program, ['--version'], { reject: false, timeout: 30_000, stdin: 'ignore' });
  const version = /\d+\.\d+\.\d+/.exec(stdout ?? '')?.[0];
  const mend = `Install ${name} ${least} or later.`;
  if (!version) return fail(program, `\`${program}\` is not on the PATH, and the hooks need it.`, mend);
  return isOlder(version, least)
    ? fail(program, `${name} ${version} is too old.`, mend)
    : ok(program, `${name} ${version}`);
}

export const nodeFinding = (): Promise<Finding> => programFinding('node', 'Node', '20.12');

/** 2.29 brought `--object-format`, which snapshots use. */
export const gitFinding = (): Promise<Finding> => programFinding('git', 'git', '2.29');

export const codexFinding = async (): Promise<Finding> => ok('codex', `Codex ${await requireCodex()}`);

/** A program that an agent puts in a folder of the repository would be run by the hooks, outside the sandbox. */
export function pathFindings({ repo }: Project): Finding[] {
  const isInside = (dir: string) => {
    const steps = relative(repo.root, existsSync(dir) ? realpathSync.native(dir) : dir);
    return !isAbsolute(steps) && !steps.startsWith('..');
  };
  // npx and npm scripts add these for this command alone.
  const isNpms = (dir: string) => process.env.npm_command !== undefined && basename(dir) === '.bin';
  const exposed = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((dir) => dir && !isNpms(dir) && (!isAbsolute(dir) || isInside(dir)));
  if (exposed.length === 0) return [];
  const text = `The PATH has ${listSome(exposed)}, where an agent could plant a \`node\` or \`git\` that hooks would run outside the sandbox.`;
  return [
    warn(
      'path',
      text,
      'Start Codex without it, and name the program in the check instead, as in `.venv/bin/python -m pytest`.',
    ),
  ];
}
