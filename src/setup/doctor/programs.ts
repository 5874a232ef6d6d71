import { basename } from 'node:path';
import { execa } from 'execa';
import { exposureText, sessionExposure } from '../../hosts/codex/exposure.ts';
import { isOlder, requireCodex } from '../../hosts/codex/version.ts';
import type { Project } from '../../run/project.ts';
import { usersFolders } from '../../system/search-path.ts';
import { hasCurrentEntries } from '../config-file.ts';
import { configIn } from '../place.ts';
import { type Finding, fail, ok } from './finding.ts';

/** Hooks use the programs on the PATH, which need not be the ones that run this command. */
async function programFinding(program: string, name: string, least: string): Promise<Finding> {
  const { stdout } = await execa(program, ['--version'], { reject: false, timeout: 30_000, stdin: 'ignore' });
  const version = /\d+\.\d+\.\d+/.exec(stdout ?? '')?.[0];
  const mend = `Install ${name} ${least} or later.`;
  if (!version)
    return fail(program, `\`${program}\` is not on the PATH outside the repository, and the hooks need it.`, mend);
  return isOlder(version, least)
    ? fail(program, `${name} ${version} is too old.`, mend)
    : ok(program, `${name} ${version}`);
}

export const nodeFinding = (): Promise<Finding> => programFinding('node', 'Node', '20.12');

/** 2.32 brought GIT_CONFIG_GLOBAL, by which snapshots stay clear of the user's config. */
export const gitFinding = (): Promise<Finding> => programFinding('git', 'git', '2.32');

export const codexFinding = async (): Promise<Finding> => ok('codex', `Codex ${await requireCodex()}`);

/** What would keep a round from starting in a Codex that this shell starts. */
export function pathFindings({ repo, root }: Project): Finding[] {
  // npx and npm scripts add their `.bin` for this command alone.
  const folders = usersFolders().filter((dir) => process.env.npm_command === undefined || basename(dir) !== '.bin');
  const exposure = sessionExposure(
    repo.root,
    folders,
    process.platform !== 'win32' && hasCurrentEntries(configIn(root)),
  );
  return exposure ? [fail('path', ...exposureText(exposure))] : [];
}
