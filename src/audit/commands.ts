import { DEFAULT_TIMEOUT, type Policy } from '../run/policy.ts';
import { type Project, repoPath } from '../run/project.ts';
import type { Command, CommandResult, Criterion } from '../run/results.ts';
import { runCommand } from './command.ts';
import type { Site } from './site.ts';

export function checkCommands(project: Project, policy: Policy): Command[] {
  const dir = repoPath(project.repo, project.root);
  return policy.checks
    .filter(({ on }) => on === 'round')
    .map(({ on: _, ...check }) => ({ ...check, kind: 'check', dir }));
}

/** A contract's command gets as long as the slowest check, or exactly as long as the check that it repeats. */
export function criterionCommands(criteria: Criterion[], policy: Policy): Command[] {
  const longest = Math.max(DEFAULT_TIMEOUT, ...policy.checks.map(({ timeout }) => timeout));
  return criteria
    .filter(({ type }) => type === 'run')
    .map(({ kind, id, text, dir }) => {
      const twin = policy.checks.find(({ run }) => run === text);
      return { kind, name: id, run: text, dir, timeout: twin?.timeout ?? longest, report: twin?.report };
    });
}

export const identityOf = ({ dir, run }: Command): string => `${dir}\0${run}`;

/** Runs commands one after another, and each distinct command once. */
export async function runAll(site: Site, commands: Command[]): Promise<CommandResult[]> {
  const seen = new Map<string, CommandResult>();
  const results: CommandResult[] = [];
  for (const command of commands) {
    const result = seen.get(identityOf(command)) ?? (await runCommand(site, command));
    seen.set(identityOf(command), result);
    results.push({ ...result, ...command });
  }
  return results;
}
