// A lesson as a line of AGENTS.md.
import { PROMOTED } from '../../templates/experience.ts';
import { readInstructions } from '../config/policy.ts';
import type { Project } from '../project/project.ts';
import { defused } from '../system/text.ts';

/** Its code spans stay, and no other markup does. Some agents read `@path` as a file to include. */
export function promotedLine(text: string): string {
  const parts = /(?<!`)`[^`]+`(?!`)|[\\`*<[@~]|(?<!\w)_|&(?=#?\w+;)/g;
  return PROMOTED.item + defused(text).replace(parts, (part) => (part.length > 1 ? part : `\\${part}`));
}

/** Goes by this worktree's AGENTS.md, so a branch or a rollback that lacks the line gets the lesson in its briefs. */
export function isPromoted({ root }: Project): (lesson: { text: string }) => boolean {
  try {
    const rows = new Set(readInstructions(root).split(/\r?\n/));
    return ({ text }) => rows.has(promotedLine(text));
  } catch {
    // Whoever reads the policy says what is wrong with the file.
    return () => false;
  }
}
