// Whether Codex, by its own account, would run the kit here.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withAppServer } from '../../hosts/codex/app-server.ts';
import { tableOf } from '../../hosts/codex/config-files.ts';
import { SERVER } from '../../hosts/codex/entries.ts';
import { whyHidden } from '../../hosts/codex/instructions.ts';
import { loopbackObstacle, loopbackProfile } from '../../hosts/codex/session-loopback.ts';
import { type CodexView, projectTrust } from '../../hosts/codex/trust.ts';
import { hiddenProtocol } from '../../loop/session/protocol-fallback.ts';
import type { Project } from '../../project/project.ts';
import { advice } from '../../system/self.ts';
import { count } from '../../system/text.ts';
import { type Finding, fail, ok, RUN_INIT, RUN_INIT_TRUST, warn } from '../finding.ts';
import { configIn, hooksHome, trustFolders } from '../place.ts';
import { handlersOf, WRITTEN, WRITTEN_EARLIER } from './handlers.ts';
import { hooksThroughLinks, ownHooks } from './trust.ts';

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
  const share = (some: unknown[]) => `${some.length} of the kit's ${WRITTEN.length} hooks`;
  if (own.length < WRITTEN.length) return fail('hooks', `Codex lists only ${share(own)}.`, RUN_INIT_TRUST);
  const untrusted = own.filter(({ trustStatus }) => trustStatus !== 'trusted');
  if (untrusted.length > 0) {
    return fail('hooks', `Codex does not trust ${share(untrusted)}, and skips them without a word.`, RUN_INIT_TRUST);
  }
  const disabled = own.filter(({ enabled }) => !enabled);
  if (disabled.length > 0)
    return fail('hooks', `You have turned off ${share(disabled)}.`, 'Turn them on with /hooks in Codex.');
  return ok('hooks', `Codex lists the kit's ${count(own.length, 'hook')} as trusted.`);
}

function subagentsFinding(project: Project, { config: { agents, features }, originOf }: CodexView): Finding {
  const fix = (key: string) => `Remove \`${key}\` from ${originOf(key)}.`;
  const namespace = tableOf(features?.multi_agent_v2).tool_namespace ?? 'collaboration';
  const hasEarlier = handlersOf(configIn(hooksHome(project))).some(
    ({ identity }) => WRITTEN_EARLIER.includes(identity) && !WRITTEN.includes(identity),
  );
  if (namespace !== 'collaboration' && hasEarlier) {
    const text = `The hook entries here do not see subagent tools under the \`tool_namespace\` ${JSON.stringify(namespace)}.`;
    return fail('subagents', text, RUN_INIT_TRUST);
  }
  if (agents?.enabled === false) return fail('subagents', 'Subagents are turned off.', fix('agents.enabled'));
  const key = features?.multi_agent === false ? 'features.multi_agent' : agents?.max_depth === 0 && 'agents.max_depth';
  if (key) return warn('subagents', 'Subagents are turned off for older models, such as gpt-5.5.', fix(key));
  return ok('subagents', 'No setting turns subagents off.');
}

function protocolFinding(project: Project, { config }: CodexView): Finding {
  const hidden = hiddenProtocol(project, (bytes) => whyHidden(project.repo.root, project.root, bytes, config));
  if (!hidden) return ok('protocol', 'The model sees the protocol in AGENTS.md.');
  const fix = hidden.why.includes('no section') ? RUN_INIT : undefined;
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

export async function linkFindings(project: Project): Promise<Finding[]> {
  const linked = await withAppServer(project.root, (request) => hooksThroughLinks(request, project));
  return linked
    .filter(({ hooks }) => hooks.some(({ trustStatus }) => trustStatus !== 'trusted'))
    .map(({ link }) =>
      warn('link', `A Codex that comes here through the link ${link}, as with -C, skips the hooks.`, RUN_INIT_TRUST),
    );
}

export function codexFindings(project: Project, view: CodexView): Finding[] {
  const trust = projectFinding(project, view);
  const hooks = hooksOff(view) ?? (trust.status === 'ok' ? hooksFinding(project, view) : []);
  return [
    trust,
    hooks,
    subagentsFinding(project, view),
    protocolFinding(project, view),
    settingFindings(project, view),
  ].flat();
}
