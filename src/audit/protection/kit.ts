import { posix } from 'node:path';
import { SERVER } from '../../hosts/codex/entries.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import { selectedParts } from '../../toolchains/settings/formats.ts';
import { type Parts, WHOLE } from '../../toolchains/settings/parts.ts';

const SECTION = /<!--\s*lh-codex-kit:begin\s*-->([\s\S]*?)(?:<!--\s*lh-codex-kit:end\s*-->|$)/g;
const POLICY_BLOCK = /^\s*(`{3,}|~{3,}).*\blh[-_ ]?policy\b[\s\S]*?^\s*\1/im;
const CONFIG_KEYS = new RegExp(
  `^(hooks\\.|mcp_servers\\.${SERVER.name}\\.|features\\..*(hooks|multi_agent)|project_doc_)`,
);

/** Whether a path, from the project's folder, is one that `init` writes. */
export function isKitFile(name: string): boolean {
  const isRole = posix.dirname(name) === LAYOUT.roles && posix.basename(name).startsWith('lh_');
  const files: string[] = [LAYOUT.instructions, LAYOUT.config, LAYOUT.settings];
  return isRole || name.startsWith(`${LAYOUT.scripts}/`) || files.includes(name);
}

/** What is the kit's in one of its files. AGENTS.md and Codex's config also hold the user's own text. */
export function kitParts(text: string, name: string): Parts {
  if (name === LAYOUT.config) return selectedParts(text, name, { keys: CONFIG_KEYS });
  if (name !== LAYOUT.instructions) return { [WHOLE]: text };
  const sections = [...text.matchAll(SECTION)].map(([, section = '']) => section.replace(POLICY_BLOCK, ''));
  // A Markdown formatter changes spacing, escapes, quotes and the marks of lists and emphasis.
  return sections.length > 0 ? { 'the protocol section': sections.join('\n').replace(/[\s\\*_'"-]|^\d+\./gm, '') } : {};
}
