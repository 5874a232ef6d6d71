import { sandboxDenial } from '../audit/judge/denied.ts';
import { loopbackObstacle, loopbackProfile } from '../hosts/codex/session-loopback.ts';
import { usableHost } from '../hosts/hosts.ts';
import type { Project } from '../project/project.ts';
import { awake } from '../system/clock.ts';
import type { Tried } from './doctor/check-finding.ts';
import { trialSite, tryCommand } from './doctor/trial.ts';

const PATIENCE_MS = 30_000;

/**
 * The first of these checks that works with the private loopback and not in an executor's sandbox, if `init --loopback`
 * could fix that.
 */
export async function checkThatNeedsLoopback(project: Project, all: Tried[]): Promise<Tried | undefined> {
  const auditor = trialSite(project, await usableHost(project.root));
  const { fallback: sandbox } = auditor.sandbox;
  if (!sandbox || loopbackProfile(project.root) || loopbackObstacle(project.root)) return undefined;
  const deadline = awake.now() + PATIENCE_MS;
  for (const tried of all.filter(({ result, output }) => result.outcome !== 'timeout' && !sandboxDenial(output))) {
    const { kind, name, run, dir, timeout, report, outcome } = tried.result;
    const { result, output } = await tryCommand(
      { ...auditor, sandbox },
      { kind, name, run, dir, timeout, report },
      deadline,
    );
    if (result.outcome === 'pass') continue;
    if (sandboxDenial(output) || (outcome === 'pass' && result.outcome === 'fail')) return tried;
  }
  return undefined;
}
