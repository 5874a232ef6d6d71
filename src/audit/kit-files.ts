import { posix } from 'node:path';
import { SERVER } from '../hosts/launcher.ts';
import { CLAUDE_LAYOUT, LAYOUT } from '../hosts/layout.ts';
import { selectedParts } from '../toolchains/settings/formats.ts';
import { type Parts, WHOLE } from '../toolchains/settings/parts.ts';

const SECTION = /<!--\s*lh-codex-kit:begin\s*-->([\s\S]*?)(?:<!--\s*lh-codex-kit:end\s*-->|$)/g;
const POLICY_BLOCK = /^\s*(`{3,}|~{3,}).*\blh[-_ ]?policy\b[\s\S]*?^\s*\1/im;

/** The hosts' own files, and the keys in each that the kit depends on. */
const HOST_KEYS: Record<string, RegExp> = {
  [LAYOUT.config]: new RegExp(
    `^(hooks\\.|mcp_servers\\.${SERVER.name}\\.|features\\..*(hooks|multi_agent)|project_doc_)`,
  ),
  [CLAUDE_LAYOUT.settings]: /^(hooks\.|disableAllHooks|env\.|sandbox\.|(en|dis)abledMcpjsonServers)/,
  [CLAUDE_LAYOUT.servers]: new RegExp(`^mcpServers\\.${SERVER.name}\\.`),
};

export const KIT_FILES: string[] = [LAYOUT.instructions, LAYOUT.settings, ...Object.keys(HOST_KEYS)];
export const ROLE_FOLDERS: string[] = [LAYOUT.roles, CLAUDE_LAYOUT.roles];

/** Whether a path, from the project's folder, is one that `init` writes. */
export function isKitFile(name: string): boolean {
  const isRole = ROLE_FOLDERS.includes(posix.dirname(name)) && posix.basename(name).startsWith('lh_');
  return isRole || name.startsWith(`${LAYOUT.scripts}/`) || KIT_FILES.includes(name);
}

/** What is the kit's in one of its files. AGENTS.md and the hosts' files also hold the user's own text. */
export function kitParts(text: string, name: string): Parts {
  if (name === CLAUDE_LAYOUT.settings && !text.includes(LAYOUT.scripts)) return {};
  if (name === CLAUDE_LAYOUT.servers && !text.includes(SERVER.name)) return {};
  const keys = HOST_KEYS[name];
  if (keys) return selectedParts(text, name, { keys });
  if (name !== LAYOUT.instructions) return { [WHOLE]: text };
  const sections = [...text.matchAll(SECTION)].map(([, section = '']) => section.replace(POLICY_BLOCK, ''));
  // A Markdown formatter changes spacing, escapes, quotes and the marks of lists and emphasis.
  return sections.length > 0 ? { 'the protocol section': sections.join('\n').replace(/[\s\\*_'"-]|^\d+\./gm, '') } : {};
}
