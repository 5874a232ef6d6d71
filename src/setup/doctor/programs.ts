import { execa } from 'execa';
import { isOlder } from '../../hosts/version.ts';
import { type Finding, fail, ok } from '../finding.ts';

/** Hooks use the programs on the PATH, which need not be the ones that run this command. */
async function programFinding(program: string, name: string, least: string): Promise<Finding> {
  const { stdout } = await execa(program, ['--version'], { reject: false, timeout: 30_000, stdin: 'ignore' });
  const version = /\d+\.\d+\.\d+/.exec(stdout ?? '')?.[0];
  const fix = `Install ${name} ${least} or later.`;
  if (!version)
    return fail(program, `\`${program}\` is not on the PATH outside the repository, and the hooks need it.`, fix);
  return isOlder(version, least)
    ? fail(program, `${name} ${version} is too old.`, fix)
    : ok(program, `${name} ${version}`);
}

export const nodeFinding = (): Promise<Finding> => programFinding('node', 'Node', '20.12');

/** 2.32 brought GIT_CONFIG_GLOBAL, by which snapshots stay clear of the user's config. */
export const gitFinding = (): Promise<Finding> => programFinding('git', 'git', '2.32');
