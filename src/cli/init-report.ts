// What `init` says when it is done.

import { relative } from 'node:path';
import { policyOf } from '../config/policy.ts';
import { findSection } from '../config/section.ts';
import { isIgnored } from '../git/ignore-rules.ts';
import { CLAUDE_LAYOUT, type HostName, LAYOUT } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { TRUST_FINDING } from '../setup/claude/findings.ts';
import { hasConfined } from '../setup/claude/json-files.ts';
import { type Finding, isFailure, warn } from '../setup/finding.ts';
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

async function ignoredNote({ root }: Project, host: HostName): Promise<Finding | false> {
  const { settings, servers } = CLAUDE_LAYOUT;
  for (const name of host === 'codex' ? [LAYOUT.config] : [settings, servers, LAYOUT.scripts]) {
    const text = `Git ignores ${name}. The kit works here, but each clone and worktree needs its own \`init\`.`;
    if (await isIgnored(root, name)) return warn('ignored', text);
  }
  return false;
}

export async function fileNotes(project: Project, hosts: HostName[], markdown: string): Promise<Finding[]> {
  const section = findSection(markdown);
  return [
    section !== undefined &&
      protocolState(markdown, section) === 'edited-old' &&
      warn(
        'protocol',
        "Your edited protocol was kept, and this version's differs from the one you edited.",
        'Compare them with `init --reset-protocol --dry-run`.',
      ),
    ...(await Promise.all(hosts.map((host) => ignoredNote(project, host)))),
    hasConfined(project) &&
      !(await isIgnored(project.root, CLAUDE_LAYOUT.local)) &&
      warn('local', `Git holds ${CLAUDE_LAYOUT.local}, so a commit would give your sandbox settings to everyone.`),
  ].filter((note) => note !== false);
}

export function nextStep({ root, cwd }: Project, hosts: HostName[], findings: Finding[]): string {
  const failures = findings.filter(isFailure);
  const isClaudes = ({ id }: Finding) => /^(claude|bwrap|socat)/.test(id);
  const isCodexs = ({ id }: Finding) => /^(project|hooks|subagents|models)$/.test(id);
  const ready = hosts.filter((host) => failures.every(host === 'codex' ? isClaudes : isCodexs));
  if (hosts.length === 1 && failures.some(({ id }) => id === 'project' || id === 'hooks')) {
    return 'Nothing will run yet: Codex skips the hooks until that is fixed.';
  }
  if (ready.length === 0) return `The loop will not run until that is fixed. ${advice('doctor')} looks again.`;
  // Below the project's folder Codex finds its hooks, and Claude Code does not.
  const isElsewhere = ready.includes('claude') ? cwd !== root : relative(root, cwd).startsWith('..');
  const where = isElsewhere ? ` in ${oneLine(relative(cwd, root))}` : '';
  const programs = ready.map((host) => paint('cyan', `\`${host}\``)).join(' or ');
  return lines(
    `Next: run ${programs}${where} and give it a task of several steps.`,
    ready.includes('claude') &&
      findings.some(({ id }) => id === TRUST_FINDING) &&
      'Say yes when Claude Code asks whether you trust the folder: it runs no hook before that.',
  );
}
