import { FALLBACK_LEAD, PROTOCOL } from '../../../templates/protocol.ts';
import { readInstructions } from '../../config/policy.ts';
import { findSection } from '../../config/section.ts';
import type { Answer } from '../../hosts/answer.ts';
import * as claude from '../../hosts/claude/instructions.ts';
import { settingsOnDisk, whyHidden } from '../../hosts/codex/instructions.ts';
import type { Settings } from '../../hosts/codex/trust.ts';
import { type HostName, LAYOUT } from '../../hosts/layout.ts';
import type { Project } from '../../journal/project.ts';
import { InputError } from '../../system/errors.ts';

/** The protocol and the reason, if the host would not show it to the manager. Claude Code has no `settings` for that. */
export function hiddenProtocol(project: Project, settings?: Settings): { why: string; text: string } | undefined {
  try {
    const markdown = readInstructions(project.root);
    const section = findSection(markdown);
    if (!section) return { why: `${LAYOUT.instructions} has no section of the kit's`, text: PROTOCOL };
    const bytes = Buffer.byteLength(markdown.slice(0, section.end));
    const why = settings ? whyHidden(project.repo.root, project.root, bytes, settings) : claude.whyHidden(project.root);
    return why ? { why, text: markdown.slice(section.start, section.end) } : undefined;
  } catch (error) {
    if (error instanceof InputError) return { why: error.message, text: PROTOCOL };
    throw error;
  }
}

export function protocolFallback(project: Project, host: HostName): Answer {
  const hidden = hiddenProtocol(project, host === 'codex' ? settingsOnDisk(project.repo.root, project.cwd) : undefined);
  return hidden ? { context: `${FALLBACK_LEAD}\n\n${hidden.text}` } : {};
}
