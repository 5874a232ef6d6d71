import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { audit } from '../audit/audit.ts';
import type { AuditRules } from '../audit/rules.ts';
import { readPolicy, requirePolicy } from '../config/policy.ts';
import { snapshot } from '../git/snapshot.ts';
import type { Sandbox } from '../hosts/sandbox.ts';
import type { Audit } from '../journal/results.ts';
import { idleSince, isUnfinished, type Run } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { finalRules } from './decide/rules.ts';

async function rulesFor(project: Project, run: Run | null): Promise<AuditRules> {
  const rules = run && finalRules(run);
  if (run && rules?.run) rules.run.idleSince = idleSince(run);
  if (rules && isUnfinished(run)) return rules;
  const policy = requirePolicy(readPolicy(project.root));
  if (rules) return { ...rules, policy };
  if (!policy.checks.some(({ on }) => on === 'round')) {
    throw new InputError(
      'There is nothing to verify: no run, and no check in the policy. Add one to AGENTS.md under `checks:`.',
    );
  }
  const { tree } = await snapshot(project.repo);
  const base = { tree, commit: tree, checks: [], measured: false };
  return { base, policy, adopted: [], criteria: [], dir: '', scope: [], waivers: [], byproducts: [] };
}

/** The final audit of `run` on the tree as it is now; with no run, the policy's checks. It records nothing. */
export async function verify(
  project: Project,
  run: Run | null,
  sandbox: Sandbox,
): Promise<{ audit: Audit; logs: string }> {
  const rules = await rulesFor(project, run);
  const logs = run ? project.store.logs(run.id) : join(project.repo.privateDir, 'verify');
  if (!run) rmSync(logs, { recursive: true, force: true });
  return { logs, audit: await audit({ project, sandbox, logs, turn: null }, rules) };
}
