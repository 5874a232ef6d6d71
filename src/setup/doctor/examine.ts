// `doctor`: everything that the loop needs, in the order in which it is looked at.
import type { HostName } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { advice } from '../../system/self.ts';
import { listSome } from '../../system/text.ts';
import { type Finding, fail, isFailure, type OnProgress, orFailure, RUN_INIT } from '../finding.ts';
import type { HostSetup } from '../host-setup.ts';
import { DEFAULT_HOST, HOSTS, hostNamed, hostTitles, programsOf, usualHosts } from '../hosts.ts';
import { findInstallation, otherInstallations } from '../place.ts';
import { policyFinding, scriptsFinding } from './files.ts';
import { faultsFinding, journalFindings, lastHookFinding } from './history.ts';
import { gitFinding, nodeFinding } from './programs.ts';
import { SANDBOX_FINDING, trial } from './trial.ts';

export interface DoctorOptions {
  checks: boolean;
  /** A check that fails may be run outside the sandbox too. */
  unconfined?: boolean;
  host?: HostName;
}

/** Those that can run here, or all if none can. Where nothing is installed, the first that this machine has. */
async function hostsToExamine(project: Project | undefined, named: HostName | undefined) {
  const wanted = named ? [hostNamed(named)] : project ? usualHosts(project) : [DEFAULT_HOST];
  const own = await programsOf(wanted);
  if (own.working.length > 0) return { ...own, hosts: own.working };
  for (const host of named || project?.installed ? [] : HOSTS.filter((one) => !wanted.includes(one))) {
    const other = await programsOf([host]);
    if (other.working.length > 0) return { ...other, hosts: other.working };
  }
  return { ...own, hosts: wanted };
}

async function notInstalled(project: Project, host: HostSetup): Promise<Finding> {
  const others = await otherInstallations(project);
  const install = host === DEFAULT_HOST ? RUN_INIT : `Run ${advice(`init --host ${host.name}`)}.`;
  const goThere = `It is installed in ${listSome(others)}: start ${host.title} and \`doctor\` there.`;
  return fail('installed', 'The kit is not installed here.', others.length > 0 ? goThere : install);
}

/** Examines the installation that covers `cwd` against the build in `dist`, and tells each finding as it is made. */
export async function examine(cwd: string, dist: string, options: DoctorOptions, progress: OnProgress): Promise<void> {
  /** Tells whether nothing failed. */
  const check = async (...what: Parameters<typeof orFailure>) => {
    const findings = await orFailure(...what);
    for (const finding of findings) progress.found(finding);
    return !findings.some(isFailure);
  };
  await check('node', nodeFinding);
  const project = (await check('git', gitFinding)) ? await findInstallation(cwd) : undefined;
  const { hosts, findings } = await hostsToExamine(project, options.host);
  const canRun = await check('host', () => findings);
  const [first = DEFAULT_HOST] = hosts;
  if (!project) return;
  if (!project.installed) return progress.found(await notInstalled(project, first));
  await check('scripts', () => scriptsFinding(project, dist, first.name));
  const hasPolicy = await check('policy', () => policyFinding(project));
  for (const host of hosts) await check(host.name, () => host.examine(project, canRun));
  await check('pulse', () => [lastHookFinding(project, hostTitles(hosts, 'or')), faultsFinding(project)]);
  await check('journal', () => journalFindings(project));
  if (!canRun || !hasPolicy) return;
  await check(SANDBOX_FINDING, async () => {
    await trial(project, first.name, options.checks, progress, { mayLeaveSandbox: () => options.unconfined === true });
    return [];
  });
}
