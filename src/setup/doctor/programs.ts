import { basename } from 'node:path';
import { execa } from 'execa';
import { exposureText, sessionExposure } from '../../hosts/codex/exposure.ts';
import { isOlder } from '../../hosts/version.ts';
import { agentTitle } from '../../hosts/worker.ts';
import type { Project } from '../../project/project.ts';
import { usersFolders } from '../../system/search-path.ts';
import { hasCurrentEntries } from '../codex/config-file.ts';
import { type Finding, fail, ok, warn } from '../finding.ts';
import type { Program } from '../hosts.ts';
import { configIn } from '../place.ts';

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

/** A host that this machine lacks is no failure while it has the other. */
export function hostFindings(programs: Program[]): Finding[] {
  const hasOne = programs.some(({ version }) => version);
  return programs.map(({ host, version, problem }) => {
    if (problem === undefined) return ok(host, `${agentTitle(host)} ${version}`);
    return hasOne
      ? warn(host, `The kit is installed for ${agentTitle(host)} too, which cannot run here. ${problem}`)
      : fail(host, problem);
  });
}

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
