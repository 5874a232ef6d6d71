import { posix } from 'node:path';
import { ROLE_FOLDERS, SHARED_FILES } from '../hosts/files.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { selectedParts } from '../toolchains/settings/formats.ts';
import { type Parts, WHOLE } from '../toolchains/settings/parts.ts';

const SECTION = /<!--\s*lh-codex-kit:begin\s*-->([\s\S]*?)(?:<!--\s*lh-codex-kit:end\s*-->|$)/g;
const POLICY_BLOCK = /^\s*(`{3,}|~{3,}).*\blh[-_ ]?policy\b[\s\S]*?^\s*\1/im;

export const KIT_FILES: string[] = [LAYOUT.instructions, LAYOUT.settings, ...SHARED_FILES.keys()];

/** Whether a path, from the project's folder, is one that `init` writes. */
export function isKitFile(name: string): boolean {
  const isRole = ROLE_FOLDERS.includes(posix.dirname(name)) && posix.basename(name).startsWith('lh_');
  return isRole || name.startsWith(`${LAYOUT.scripts}/`) || KIT_FILES.includes(name);
}

/** What is the kit's in one of its files. AGENTS.md and the hosts' files also hold the user's own text. */
export function kitParts(text: string, name: string): Parts {
  const shared = SHARED_FILES.get(name);
  if (shared) return text.includes(shared.marker ?? '') ? selectedParts(text, name, { keys: shared.keys }) : {};
  if (name !== LAYOUT.instructions) return { [WHOLE]: text };
  const sections = [...text.matchAll(SECTION)].map(([, section = '']) => section.replace(POLICY_BLOCK, ''));
  // A Markdown formatter changes spacing, escapes, quotes and the marks of lists and emphasis.
  return sections.length > 0 ? { 'the protocol section': sections.join('\n').replace(/[\s\\*_'"-]|^\d+\./gm, '') } : {};
}
