// Whether Codex, by its own account, would run the kit here.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readInstructions } from '../../config/policy.ts';
import { findSection } from '../../config/section.ts';
import { commitOf } from '../../git/commits.ts';
import { bytesAt } from '../../git/merge-base.ts';
import { repoPath } from '../../git/repo-path.ts';
import { type Request, withAppServer } from '../../hosts/codex/app-server.ts';
import { entriesFor } from '../../hosts/codex/entries.ts';
import { exposureText, sessionExposure } from '../../hosts/codex/exposure.ts';
import { whyHidden } from '../../hosts/codex/instructions.ts';
import { loopbackObstacle, loopbackProfile } from '../../hosts/codex/session-loopback.ts';
import { type CodexView, projectTrust, readView } from '../../hosts/codex/trust.ts';
import { SERVER } from '../../hosts/launcher.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import { hiddenProtocol } from '../../loop/session/protocol-fallback.ts';
import type { Project } from '../../project/project.ts';
import { attempt } from '../../system/errors.ts';
import { child } from '../../system/folders.ts';
import { hasPosixShell } from '../../system/platform.ts';
import { shellFolders } from '../../system/search-path.ts';
import { advice } from '../../system/self.ts';
import { count } from '../../system/text.ts';
import { inMainCheckout } from '../checkouts.ts';
import { type Finding, fail, isFailure, ok, orFailure, RUN_INIT, runInitIn, warn } from '../finding.ts';
import type { Consents, InstallReport } from '../host-setup.ts';
import { rolesFinding } from '../roles.ts';
import { hasCurrentEntries } from './config-file.ts';
import { lacksHooks, WRITTEN } from './handlers.ts';
import { modelFindings } from './models.ts';
import { configIn, hooksConfig, trustFolders } from './place.ts';
import { CODEX_ROLES } from './role-file.ts';
import { hooksThroughLinks, ownHooks } from './trust.ts';

const RUN_INIT_TRUST = `Run ${advice('init --trust')}.`;

const renewHooks = (project: Project): string => runInitIn(project, inMainCheckout(project), 'init --trust');

/** What would keep a round from starting in a Codex that this shell starts. */
function pathFindings({ repo, root }: Project): Finding[] {
  const entriesGuard = hasPosixShell(process.platform) && hasCurrentEntries(configIn(root));
  const exposure = sessionExposure(repo.root, shellFolders(), entriesGuard);
  return exposure ? [fail('path', ...exposureText(exposure))] : [];
}

function configFinding(project: Project): Finding {
  const outdated = `The kit's entries in ${LAYOUT.config} are missing, edited or out of date.`;
  if (lacksHooks(hooksConfig(project))) {
    return fail('config', outdated, `${renewHooks(project)} New entries need your trust again, and each teammate's.`);
  }
  const differing = [inMainCheckout(project), project.root].filter((dir) => !hasCurrentEntries(configIn(dir)));
  const broken = differing.find((dir) => !hasCurrentEntries(configIn(dir), entriesFor('win32')));
  if (broken) return fail('config', outdated, runInitIn(project, broken));
  if (!differing[0]) return ok('config', `${LAYOUT.config} has the kit's entries.`);
  const text = `${LAYOUT.config} has the hook server's entry for Windows. It works, but no round starts while a folder of the repository, such as an activated \`.venv\`, is on the PATH.`;
  return warn('config', text, `${runInitIn(project, differing[0])} Teammates on Windows then have no ledger.`);
}

function projectFinding(project: Project, view: CodexView): Finding {
  const decision = projectTrust(view.config, trustFolders(project));
  if (!decision) {
    return fail('project', 'Codex does not trust this project yet, so it loads none of its hooks.', RUN_INIT_TRUST);
  }
  if (decision.trusted) return ok('project', 'Codex trusts this project.');
  return fail(
    'project',
    `${decision.folder} is marked as untrusted, and the kit never overrides that.`,
    `If you do trust it, remove its entry from ${view.originOf(`projects.${decision.folder}.trust_level`)}. Then run ${advice('init --trust')}.`,
  );
}

function hooksOff({ config, managedOnly, originOf }: CodexView): Finding | undefined {
  if (managedOnly)
    return fail('hooks', 'Your administrator allows only managed hooks.', "Ask them to allow a project's hooks.");
  // The older name counts only where the newer one is not set.
  const key = ['hooks', 'codex_hooks'].find((name) => typeof config.features?.[name] === 'boolean');
  if (!key || config.features?.[key]) return undefined;
  return fail(
    'hooks',
    `Hooks are turned off in ${originOf(`features.${key}`)}.`,
    `Remove \`${key} = false\` from [features].`,
  );
}

function hooksFinding(project: Project, view: CodexView): Finding {
  const own = ownHooks(project, view);
  const fix = lacksHooks(hooksConfig(project)) ? renewHooks(project) : RUN_INIT_TRUST;
  const share = (some: unknown[]) => `${some.length} of the kit's ${WRITTEN.length} hooks`;
  if (own.length < WRITTEN.length) return fail('hooks', `Codex lists only ${share(own)}.`, fix);
  const untrusted = own.filter(({ trustStatus }) => trustStatus !== 'trusted');
  if (untrusted.length > 0) {
    return fail('hooks', `Codex does not trust ${share(untrusted)}, and skips them without a word.`, RUN_INIT_TRUST);
  }
  const disabled = own.filter(({ enabled }) => !enabled);
  if (disabled.length > 0)
    return fail('hooks', `You have turned off ${share(disabled)}.`, 'Turn them on with /hooks in Codex.');
  return ok('hooks', `Codex lists the kit's ${count(own.length, 'hook')} as trusted.`);
}

function subagentsFinding({ config: { agents, features }, originOf }: CodexView): Finding {
  const fix = (key: string) => `Remove \`${key}\` from ${originOf(key)}.`;
  if (agents?.enabled === false) return fail('subagents', 'Subagents are turned off.', fix('agents.enabled'));
  const key = features?.multi_agent === false ? 'features.multi_agent' : agents?.max_depth === 0 && 'agents.max_depth';
  if (key) return warn('subagents', 'Subagents are turned off for older models, such as gpt-5.5.', fix(key));
  return ok('subagents', 'No setting turns subagents off.');
}

function protocolFinding(project: Project, { config }: CodexView): Finding {
  const hidden = hiddenProtocol(project, (bytes) => whyHidden(project.repo.root, project.root, bytes, config));
  if (!hidden) return ok('protocol', 'The model sees the protocol in AGENTS.md.');
  const lacksSection = attempt(() => !findSection(readInstructions(project.root)));
  const fix = lacksSection ? RUN_INIT : undefined;
  return warn('protocol', `${hidden.why}. A hook gives the manager the protocol at the start of each session.`, fix);
}

function settingFindings(project: Project, { config, originOf }: CodexView): Finding[] {
  const server = `mcp_servers.${SERVER.name}.enabled`;
  const obstacle = loopbackProfile(project.root) ? loopbackObstacle(project.root) : undefined;
  return [
    process.env.LH_DISABLE === '1' && fail('switch', 'LH_DISABLE=1 turns every hook off.', 'Unset it.'),
    config.mcp_servers?.[SERVER.name]?.enabled === false &&
      warn(
        'server',
        "The kit's hook server is turned off, so there is no ledger and no early warning.",
        `Remove \`${server}\` from ${originOf(server)}.`,
      ),
    config.sandbox_mode === 'read-only' &&
      warn(
        'permissions',
        `Sessions start read-only (${originOf('sandbox_mode')}), and cannot write a contract.`,
        'Start Codex with `-s workspace-write`.',
      ),
    obstacle !== undefined &&
      warn(
        'loopback',
        `This project's config gives sessions a loopback, but ${obstacle}.`,
        `Remove it with ${advice('init --no-loopback')}, or start Codex with \`-s\`, which sets it aside.`,
      ),
    existsSync(join(project.root, '.codex/hooks.json')) &&
      warn('hooks.json', 'Codex warns that hooks are in both .codex/hooks.json and .codex/config.toml. It runs both.'),
  ].filter((finding) => finding !== false);
}

async function linkFindings(request: Request, project: Project): Promise<Finding[]> {
  const linked = await hooksThroughLinks(request, project);
  return linked
    .filter(({ hooks }) => hooks.some(({ trustStatus }) => trustStatus !== 'trusted'))
    .map(({ link }) =>
      warn('link', `A Codex that comes here through the link ${link}, as with -C, skips the hooks.`, RUN_INIT_TRUST),
    );
}

/** A new worktree has only what is committed. */
async function worktreeFindings({ repo, root }: Project): Promise<Finding[]> {
  const head = await commitOf(repo, 'HEAD');
  const config = head && (await bytesAt(repo, head, child(repoPath(repo, root), LAYOUT.config)));
  if (config?.includes(SERVER.name)) return [];
  return [ok('worktree', `\`codex --worktree\` has no loop until you commit ${LAYOUT.instructions} and .codex/.`)];
}

export function viewFindings(project: Project, view: CodexView): Finding[] {
  const trust = projectFinding(project, view);
  const hooks = hooksOff(view) ?? (trust.status === 'ok' ? hooksFinding(project, view) : []);
  return [trust, hooks, subagentsFinding(view), protocolFinding(project, view), settingFindings(project, view)].flat();
}

export async function examine(project: Project, canRun: boolean): Promise<Finding[]> {
  const roles = await orFailure('roles', () => rolesFinding(project, CODEX_ROLES, 'roles', RUN_INIT));
  const askCodex = async (request: Request) => {
    const view = await readView(request, project.cwd);
    const models = roles.some(isFailure) ? [] : await modelFindings(request, project, view);
    return [...viewFindings(project, view), ...(await linkFindings(request, project)), ...models];
  };
  return [
    ...(await orFailure('path', () => pathFindings(project))),
    ...(await orFailure('config', () => configFinding(project))),
    ...roles,
    ...(await worktreeFindings(project)),
    ...(canRun ? await orFailure('project', () => withAppServer(project.root, askCodex)) : []),
  ];
}

const LOOPBACK_GIVEN = ok(
  'loopback',
  `Sessions here have a private loopback, unless started with \`-s\`. Its profile is in ${LAYOUT.config}, ` +
    'and wins over the sandbox settings of anyone who trusts that file.',
);

export async function installReport(project: Project, { trust, loopback }: Consents): Promise<InstallReport> {
  const askCodex = async (request: Request) => {
    const view = await readView(request, project.root);
    return [
      ...viewFindings(project, view),
      ...(await orFailure('models', () => modelFindings(request, project, view))),
    ];
  };
  const all = await orFailure('project', () => withAppServer(project.root, askCodex));
  const skipsHooks = all.some((finding) => isFailure(finding) && ['project', 'hooks'].includes(finding.id));
  return {
    findings: [
      ...all.filter(({ id, status }) => status !== 'ok' || id === 'hooks'),
      ...(loopback ? [LOOPBACK_GIVEN] : []),
      ...(await worktreeFindings(project)),
    ],
    isConsentInVain: skipsHooks && trust === true,
    withoutConsent: skipsHooks ? 'Nothing will run yet: Codex skips the hooks until that is fixed.' : undefined,
  };
}
