import { FALLBACK_LEAD, PROTOCOL } from '../../../templates/protocol.ts';
import { readInstructions } from '../../config/policy.ts';
import { findSection } from '../../config/section.ts';
import type { Answer } from '../../hosts/answer.ts';
import type { Host } from '../../hosts/host.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { InputError } from '../../system/errors.ts';

/** The protocol and the reason, if the host would not show it to the manager. `whyHidden` is told where it ends. */
export function hiddenProtocol(
  project: Project,
  whyHidden: (bytes: number) => string | undefined,
): { why: string; text: string } | undefined {
  try {
    const markdown = readInstructions(project.root);
    const section = findSection(markdown);
    if (!section) return { why: `${LAYOUT.instructions} has no section of the kit's`, text: PROTOCOL };
    const bytes = Buffer.byteLength(markdown.slice(0, section.end));
    const why = whyHidden(bytes);
    return why ? { why, text: markdown.slice(section.start, section.end) } : undefined;
  } catch (error) {
    if (error instanceof InputError) return { why: error.message, text: PROTOCOL };
    throw error;
  }
}

export function protocolFallback(project: Project, host: Host): Answer {
  const hidden = hiddenProtocol(project, (bytes) => host.whyHidden(project, bytes));
  return hidden ? { context: `${FALLBACK_LEAD}\n\n${hidden.text}` } : {};
}
