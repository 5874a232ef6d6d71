import { execa } from 'execa';
import { isOlder, requireCodex } from '../../hosts/codex/version.ts';
import { EXPOSED_PATH } from '../../loop/notices.ts';
import type { Project } from '../../run/project.ts';
import { shellFoldersWithin } from '../../system/search-path.ts';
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

/** 2.32 brought GIT_CONFIG_GLOBAL, by which snapshots stay clear of the user's config. */
export const gitFinding = (): Promise<Finding> => programFinding('git', 'git', '2.32');

export const codexFinding = async (): Promise<Finding> => ok('codex', `Codex ${await requireCodex()}`);

/** A program that an agent puts in a folder of the repository would be run by the hooks, outside the sandbox. */
export function pathFindings({ repo }: Project): Finding[] {
  const exposed = shellFoldersWithin(repo.root, process.env);
  return exposed.length > 0 ? [warn('path', EXPOSED_PATH.risk(exposed), EXPOSED_PATH.mend)] : [];
}
