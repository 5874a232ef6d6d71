import { join, relative } from 'node:path';
import { readPolicy, requirePolicy } from '../config/policy.ts';
import { type ModelChoice, overrideRole, readRole } from '../hosts/codex/exec-roles.ts';
import { codexExposure, exposureText } from '../hosts/codex/exposure.ts';
import { ROLE } from '../hosts/layout.ts';
import { notifierOf } from '../loop/notifier.ts';
import { runnerFolder } from '../loop/session/runner-mode.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { advice } from '../system/self.ts';
import { agentsOf, type Choices, isClaudesAlone } from './outside/cast.ts';

/** What can be told without starting an agent. */
export function requireInstalled(project: Project, choices: Choices): void {
  if (!project.installed) throw new InputError(`The kit is not installed here. Run ${advice('init')}.`);
  requirePolicy(readPolicy(project.root));
  notifierOf(project);
  const usesCodex = !isClaudesAlone(project.root) || Object.values(agentsOf(project.root, choices)).includes('codex');
  const exposure = usesCodex && codexExposure(project.repo.root);
  if (exposure) throw new InputError(exposureText(exposure).join(' '));
}

/** Codex's arguments for the subagents' models. Each role's file must be there, whether or not it is overridden. */
export function roleOverrides(project: Project, choices: Record<'executor' | 'reviewer', ModelChoice>): string[] {
  const { repo, root } = project;
  const checkouts = [root, join(repo.commonDir, '..', relative(repo.root, root))];
  return (['executor', 'reviewer'] as const).flatMap((role) =>
    overrideRole(ROLE[role], readRole(checkouts, ROLE[role]), choices[role], join(runnerFolder(project), 'roles')),
  );
}
