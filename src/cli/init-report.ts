// What `init` says when it is done.

import { relative } from 'node:path';
import { isIgnored } from '../git/ordinary.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { policyOf } from '../run/input/policy.ts';
import { findSection } from '../run/input/section.ts';
import type { Project } from '../run/project.ts';
import { type Finding, isFailure, warn } from '../setup/doctor/finding.ts';
import { protocolState } from '../setup/instructions-file.ts';
import { advice } from '../system/self.ts';
import { clip, lines, oneLine } from '../system/text.ts';
import type { FoundCheck } from '../toolchains/detect.ts';
import { paint } from './terminal.ts';

/** The checks in `markdown`, with where each was found. */
export function checksReport(markdown: string, found: FoundCheck[]): string {
  const rows = policyOf(markdown).checks.map(({ run, on }) => {
    const source = found.find((check) => check.run === run)?.source;
    const note = on === 'edit' ? 'after each edit' : source && `found in ${source}`;
    return `  ${clip(oneLine(run), 120)}${note ? paint('dim', `  (${note})`) : ''}`;
  });
  return rows.length > 0
    ? lines(`Checks, which you can edit in ${LAYOUT.instructions}:`, ...rows)
    : `No checks: only the contracts' commands will be checked.\nAdd one with ${advice('init --check "COMMAND"')}.`;
}

export async function fileNotes(project: Project, markdown: string): Promise<Finding[]> {
  const section = findSection(markdown);
  return [
    section !== undefined &&
      protocolState(markdown, section) === 'edited-old' &&
      warn(
        'protocol',
        "Your edited protocol was kept, and this version's differs from the one you edited.",
        'Compare them with `init --reset-protocol --dry-run`.',
      ),
    (await isIgnored(project.root, LAYOUT.config)) &&
      warn(
        'ignored',
        `Git ignores ${LAYOUT.config}. The kit works here, but each clone and worktree needs its own \`init\`.`,
      ),
  ].filter((note) => note !== false);
}

export function nextStep({ root, cwd }: Project, findings: Finding[]): string {
  const failures = findings.filter(isFailure);
  if (failures.some(({ id }) => id === 'project' || id === 'hooks')) {
    return 'Nothing will run yet: Codex skips the hooks until that is mended.';
  }
  if (failures.length > 0) return `The loop will not run until that is mended. ${advice('doctor')} looks again.`;
  const where = relative(root, cwd).startsWith('..') ? ` in ${oneLine(relative(cwd, root))}` : '';
  return `Next: run ${paint('cyan', '`codex`')}${where} and give it a task of several steps.`;
}
