import { codexHome } from '../../hosts/codex/config-files.ts';
import { CONFIG_ENTRIES, loopCommand } from '../../hosts/codex/entries.ts';
import { loopbackObstacle } from '../../hosts/codex/session-loopback.ts';
import { requireCodex } from '../../hosts/codex/version.ts';
import { SERVER } from '../../hosts/launcher.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { InputError } from '../../system/errors.ts';
import { type FileEdit, look } from '../changes.ts';
import { type Finding, isFailure, warn } from '../finding.ts';
import type { Consents, HostSetup } from '../host-setup.ts';
import { projectStyle } from '../style.ts';
import { hasEntries, parseConfig, withEntries, withoutEntries } from './config-file.ts';
import { examine, installReport, viewFindings } from './findings.ts';
import { lacksHooks } from './handlers.ts';
import { withLoopback, withoutLoopback } from './loopback.ts';
import { requireHooksInMainCheckout } from './place.ts';
import { CODEX_ROLES } from './role-file.ts';
import { askTrust, commitWithTrust, hasTrustLeft, prepareDistrust, viewOf } from './trust.ts';

function configText(project: Project, text: string | undefined, loopback: boolean | undefined): string {
  const hooked = withEntries(text, projectStyle(project).indent);
  if (!loopback) return loopback === false ? withoutLoopback(hooked) : hooked;
  const obstacle = loopbackObstacle(project.root);
  if (!obstacle) return withLoopback(hooked);
  throw new InputError(`--loopback is refused: ${obstacle}. Run \`init\` without it. Nothing was changed.`);
}

/** Codex skips a changed hook without a word, also for those who only pull the change. */
function renewalWarning(text: string | undefined): Finding | undefined {
  const config = parseConfig(text);
  if (!hasEntries(config) || !lacksHooks(config)) return undefined;
  return warn(
    'config',
    `New hook entries replace the kit's earlier ones in ${LAYOUT.config}, so Codex needs trust again.`,
    `Everyone who works here gives it once, with \`node ${LAYOUT.scripts}/cli init --trust\`. Until then nothing is checked for them.`,
  );
}

function entryChanges(project: Project, { loopback }: Consents): FileEdit[] {
  const config = look(project, LAYOUT.config);
  return [{ ...config, next: configText(project, config.text, loopback), warning: renewalWarning(config.text) }];
}

function entryRemovals(project: Project): FileEdit[] {
  const config = look(project, LAYOUT.config);
  return [{ ...config, next: config.text && withoutEntries(withoutLoopback(config.text)) }];
}

export const CODEX_SETUP: HostSetup = {
  name: 'codex',
  title: 'Codex',
  requireProgram: requireCodex,
  startsInSubfolder: true,
  sandbox: {
    name: "Codex's sandbox",
    fix: () => 'Try `codex sandbox -- git --version`. On Linux it needs bubblewrap and user namespaces.',
  },

  files: { [LAYOUT.config]: 'the hook entries' },
  committed: [LAYOUT.config],
  folders: [LAYOUT.roles],
  roles: CODEX_ROLES,
  marker: { file: LAYOUT.config, pattern: /lh-codex-kit:begin|mcp_servers\.lh_codex_kit/ },
  configFolder: { name: '.codex', global: codexHome },

  flags: [
    {
      name: 'trust',
      help: {
        on: "trust the kit's own hooks in Codex, and the project, which enables all of its Codex config",
        off: 'trust nothing, and do not ask',
      },
      isExclusive: false,
    },
    {
      name: 'loopback',
      help: {
        on: "give Codex's sessions here the private loopback that checks have (Linux)",
        off: 'take that away again, and do not ask',
      },
      isExclusive: true,
    },
  ],
  requireWorkablePlace: requireHooksInMainCheckout,
  askConsent: askTrust,
  entryChanges,
  commitInstall: commitWithTrust,
  installReport,

  launch: { hook: { command: loopCommand(), args: [], shell: true }, server: CONFIG_ENTRIES.mcp_servers[SERVER.name] },
  examine,
  async headlessFailure(project) {
    await requireCodex();
    // `run` starts each role itself, and has no use for subagents.
    return viewFindings(project, await viewOf(project)).find((one) => isFailure(one) && one.id !== 'subagents');
  },

  entryRemovals,
  hasRecordsLeft: hasTrustLeft,
  prepareUninstall: prepareDistrust,
};
