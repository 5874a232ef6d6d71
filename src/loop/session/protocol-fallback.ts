import { FALLBACK_LEAD, PROTOCOL } from '../../../templates/protocol.ts';
import type { Answer } from '../../hosts/answer.ts';
import { settingsOnDisk, whyHidden } from '../../hosts/codex/instructions.ts';
import type { Settings } from '../../hosts/codex/trust.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import { readInstructions } from '../../run/input/policy.ts';
import { findSection } from '../../run/input/section.ts';
import type { Project } from '../../run/project.ts';
import { InputError } from '../../system/errors.ts';

/** The protocol and the reason, if Codex would not show it to the manager. */
export function hiddenProtocol(project: Project, settings: Settings): { why: string; text: string } | undefined {
  try {
    const markdown = readInstructions(project.root);
    const section = findSection(markdown);
    if (!section) return { why: `${LAYOUT.instructions} has no section of the kit's`, text: PROTOCOL };
    const bytes = Buffer.byteLength(markdown.slice(0, section.end));
    const why = whyHidden(project.repo.root, project.root, bytes, settings);
    return why ? { why, text: markdown.slice(section.start, section.end) } : undefined;
  } catch (error) {
    if (error instanceof InputError) return { why: error.message, text: PROTOCOL };
    throw error;
  }
}

export function protocolFallback(project: Project): Answer {
  const hidden = hiddenProtocol(project, settingsOnDisk(project.repo.root, project.cwd));
  return hidden ? { context: `${FALLBACK_LEAD}\n\n${hidden.text}` } : {};
}
