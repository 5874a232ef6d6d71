import { requireClaude } from '../../hosts/claude/binary.ts';
import { unguarded } from '../../hosts/claude/confinement.ts';
import { CLAUDE_SERVER, LOOP } from '../../hosts/claude/entries.ts';
import { claudeHome } from '../../hosts/claude/settings.ts';
import { SERVER } from '../../hosts/launcher.ts';
import { CLAUDE_LAYOUT, LAYOUT } from '../../hosts/layout.ts';
import { confiner } from '../../system/confine.ts';
import { lines } from '../../system/text.ts';
import type { HostSetup } from '../host-setup.ts';
import { examine, installReport } from './findings.ts';
import { entryChanges, entryRemovals, hasConfined } from './json-files.ts';
import { CLAUDE_ROLES } from './role-file.ts';

const WHY_SANDBOX = lines(
  "No round starts unless Claude Code's sandbox confines every command, and no agent can write",
  '.git, .claude, .codex or .mcp.json. Commands in the sandbox then run without asking.',
  `This goes in your own ${CLAUDE_LAYOUT.local}, and holds for all your sessions here.`,
);

export const CLAUDE_SETUP: HostSetup = {
  name: 'claude',
  title: 'Claude Code',
  requireProgram: requireClaude,
  startsInSubfolder: false,
  sandbox: {
    name: "the checks' sandbox",
    fix: () => `It needs \`${confiner().program}\`, and on Linux user namespaces. ${confiner().install}`,
  },

  files: {
    [CLAUDE_LAYOUT.settings]: 'the hook entries',
    [CLAUDE_LAYOUT.servers]: 'the hook server',
    [CLAUDE_LAYOUT.local]: 'your own sandbox settings, not to be committed',
  },
  committed: [CLAUDE_LAYOUT.settings, CLAUDE_LAYOUT.servers, LAYOUT.scripts],
  folders: [CLAUDE_LAYOUT.roles, CLAUDE_LAYOUT.folder],
  roles: CLAUDE_ROLES,
  marker: { file: CLAUDE_LAYOUT.servers, pattern: new RegExp(`"${SERVER.name}"\\s*:`) },
  hasPersonalEntries: hasConfined,
  configFolder: { name: CLAUDE_LAYOUT.folder, global: claudeHome },

  flags: [
    {
      name: 'sandbox',
      help: {
        on: "turn on Claude Code's sandbox in your own settings for this project, which rounds need",
        off: 'take that away again, and do not ask',
      },
      isExclusive: true,
    },
  ],
  async askConsent({ root, repo }, given, _changes, ask) {
    if (given.sandbox !== undefined || !unguarded({ root, commonDir: repo.commonDir })) return {};
    // A no changes nothing: what the user gave earlier stays.
    return (await ask(WHY_SANDBOX, "Turn on Claude Code's sandbox in this project?")) ? { sandbox: true } : {};
  },
  entryChanges,
  installReport,

  launch: { hook: LOOP, server: CLAUDE_SERVER.mcpServers[SERVER.name] },
  examine,

  entryRemovals,
};
