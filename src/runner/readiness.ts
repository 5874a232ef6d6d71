import { delimiter, join, relative, sep } from 'node:path';
import { withAppServer } from '../codex/app-server.ts';
import { CONFIG_ENTRIES, LOOP_COMMAND, SERVER } from '../codex/entries.ts';
import { type ModelChoice, overrideRole, readRole } from '../codex/exec-roles.ts';
import { ROLE } from '../codex/layout.ts';
import { requireCodex } from '../codex/version.ts';
import { runnerFolder } from '../loop/runner-mode.ts';
import { readPolicy, requirePolicy } from '../run/policy.ts';
import { networkAllowed, type Project } from '../run/project.ts';
import { InputError } from '../system/errors.ts';

/** What can be told without starting Codex. */
export function requireInstalled(project: Project): void {
  if (!project.installed) throw new InputError('The kit is not installed here. Run `npx lh-codex-kit init`.');
  if (process.env.LH_DISABLE === '1') {
    throw new InputError('LH_DISABLE=1 turns the hooks off, so nothing would be checked. Unset it.');
  }
  requirePolicy(readPolicy(project.root));
  networkAllowed(project);
}

/**
 * `npx` puts the project's `node_modules/.bin` first on the PATH. An executor can write there unseen, and `codex`, `node`
 * and `git` are looked up anew, outside the sandbox, all through the run.
 */
export function withoutProjectBins(path: string, repoRoot: string): string {
  const isOurs = (dir: string) => dir.startsWith(repoRoot + sep) && dir.endsWith(join('node_modules', '.bin'));
  return path
    .split(delimiter)
    .filter((dir) => !isOurs(dir))
    .join(delimiter);
}

/** `codex exec` skips an untrusted hook without a word, and the work would then go unchecked. */
export async function requireHooks(cwd: string): Promise<void> {
  await requireCodex();
  type Hook = { command?: string; server?: string; enabled: boolean; trustStatus: string };
  const { data } = await withAppServer(cwd, (request) =>
    request<{ data: { hooks: Hook[] }[] }>('hooks/list', { cwds: [cwd] }),
  );
  const live = data
    .flatMap(({ hooks }) => hooks)
    .filter((hook) => hook.command === LOOP_COMMAND || hook.server === SERVER.name)
    .filter(({ enabled, trustStatus }) => enabled && trustStatus === 'trusted');
  if (live.length < Object.values(CONFIG_ENTRIES.hooks).flat().length) {
    throw new InputError(
      "The kit's hooks are untrusted or disabled in Codex, so nothing would be checked. Run `npx lh-codex-kit init --trust`.",
    );
  }
}

/** Codex's arguments for the subagents' models. Each role's file must be there, whether or not it is overridden. */
export function roleOverrides(project: Project, choices: Record<'executor' | 'reviewer', ModelChoice>): string[] {
  const { repo, root } = project;
  const checkouts = [root, join(repo.commonDir, '..', relative(repo.root, root))];
  return (['executor', 'reviewer'] as const).flatMap((role) =>
    overrideRole(ROLE[role], readRole(checkouts, ROLE[role]), choices[role], join(runnerFolder(project), 'roles')),
  );
}
