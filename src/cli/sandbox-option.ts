import { checksReach } from '../config/lh-toml.ts';
import { usableHost } from '../hosts/hosts.ts';
import type { Reach, Sandbox } from '../hosts/sandbox.ts';
import { UNCONFINED } from '../hosts/sandbox.ts';
import type { Project } from '../project/project.ts';
import { InputError, messageOf } from '../system/errors.ts';

export const SANDBOX_OPTION = [
  '--no-sandbox',
  'run the commands unconfined, for a throwaway machine with no sandbox',
] as const;

/** That of the project's host, or none after `--no-sandbox`. */
export async function sandboxFor(project: Project, isWanted: boolean, reach?: Reach): Promise<Sandbox> {
  if (!isWanted) return UNCONFINED;
  const host = await usableHost(project.root).catch((error) => {
    throw new InputError(`${messageOf(error)} Its sandbox confines the checks; \`--no-sandbox\` runs them without it.`);
  });
  return host.sandbox(project.root, project.root, reach ?? checksReach(project.root));
}
