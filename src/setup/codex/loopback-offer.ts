// A check can pass in the audit, which has a private loopback, and fail for the executor who runs it.
import { sandboxDenial } from '../../audit/judge/denied.ts';
import { CODEX } from '../../hosts/codex/host.ts';
import { loopbackObstacle, loopbackProfile } from '../../hosts/codex/session-loopback.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { awake } from '../../system/clock.ts';
import { look } from '../changes.ts';
import { shortCommand, type Tried, trialSite, tryCommand } from '../doctor/try-command.ts';
import { type OnProgress, ok } from '../finding.ts';
import type { Consents, Offer } from '../host-setup.ts';
import { withLoopback } from './loopback.ts';

const PATIENCE_MS = 30_000;

/**
 * The first of these checks that works with the private loopback and not in an executor's sandbox, if `init --loopback`
 * could fix that.
 */
async function checkThatNeedsLoopback(project: Project, all: Tried[]): Promise<Tried | undefined> {
  const auditor = trialSite(project, CODEX);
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

export const LOOPBACK_GIVEN = ok(
  'loopback',
  `Sessions here have a private loopback, unless started with \`-s\`. Its profile is in ${LAYOUT.config}, ` +
    'and wins over the sandbox settings of anyone who trusts that file.',
);

export async function offerLoopback(
  project: Project,
  given: Consents,
  tried: Tried[],
  progress: OnProgress,
): Promise<Offer | undefined> {
  if (given.loopback !== undefined) return undefined;
  progress.starting('Trying whether executors can run the checks too');
  const check = await checkThatNeedsLoopback(project, tried);
  if (!check) return undefined;
  return {
    question: `${shortCommand(check)} needs a loopback, which executors lack. Give Codex's sessions here a private one?`,
    changes() {
      const config = look(project, LAYOUT.config);
      return [{ ...config, next: withLoopback(config.text ?? '') }];
    },
    accepted: LOOPBACK_GIVEN,
  };
}
