import type { HostName } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { listSome } from '../../system/text.ts';
import { claudeFindings, folderFindings } from '../claude/findings.ts';
import { codexFindings, linkFindings } from '../codex/findings.ts';
import { viewOf } from '../codex/trust.ts';
import { attempt, type Finding, fail, isFailure, runInitFor } from '../finding.ts';
import { hostTitles, type Program, programsOf } from '../hosts.ts';
import { findInstallation, otherInstallations, usualHosts } from '../place.ts';
import { configFinding, policyFinding, rolesFinding, scriptsFinding } from './files.ts';
import { faultsFinding, journalFindings, pulseFinding } from './history.ts';
import { modelFindings } from './models.ts';
import { gitFinding, hostFindings, nodeFinding, pathFindings } from './programs.ts';
import { trial, type Watcher } from './trial.ts';

export interface Wishes {
  checks: boolean;
  /** A check that fails may be run outside the sandbox too. */
  unconfined?: boolean;
  host?: HostName;
}

/** Where nothing is installed, that is Codex, unless the machine has Claude Code alone. */
async function programsFor(project: Project | undefined, host: HostName | undefined): Promise<Program[]> {
  const programs = await programsOf(host ? [host] : project ? usualHosts(project) : ['codex']);
  if (host || project?.installed || programs.some(({ version }) => version)) return programs;
  const other = await programsOf(['claude']);
  return other.some(({ version }) => version) ? other : programs;
}

/** Examines everything that the loop needs in `cwd`, and tells `watcher` each finding as it is made. */
export async function examine(
  cwd: string,
  dist: string,
  { checks, unconfined = false, host }: Wishes,
  watcher: Watcher,
): Promise<void> {
  const sound = async (id: string, look: () => Finding | Finding[] | Promise<Finding | Finding[]>) => {
    const findings = await attempt(id, async () => [await look()].flat());
    for (const finding of findings) watcher.found(finding);
    return !findings.some(isFailure);
  };
  await sound('node', nodeFinding);
  const project = (await sound('git', gitFinding)) ? await findInstallation(cwd) : undefined;
  const programs = await programsFor(project, host);
  const works = await sound('host', () => hostFindings(programs));
  if (!project) return;
  const hosts = programs.filter(({ version }) => version || !works).map(({ host }) => host);
  if (!project.installed) {
    const others = await otherInstallations(project);
    const elsewhere = `It is installed in ${listSome(others)}: start ${hostTitles(hosts, 'or')} and \`doctor\` there.`;
    watcher.found(
      fail(
        'installed',
        'The kit is not installed here.',
        others.length > 0 ? elsewhere : runInitFor(hosts[0] ?? 'codex'),
      ),
    );
    return;
  }
  const forCodex = hosts.includes('codex');
  if (forCodex) await sound('path', () => pathFindings(project));
  if (forCodex) await sound('config', () => configFinding(project));
  await sound('scripts', () => scriptsFinding(project, dist));
  const hasRoles = forCodex && (await sound('roles', () => rolesFinding(project, 'codex')));
  const hasPolicy = await sound('policy', () => policyFinding(project));
  if (forCodex && works) {
    await sound('project', async () => {
      const view = await viewOf(project, project.cwd);
      const models = hasRoles ? await modelFindings(project, view) : [];
      return [...codexFindings(project, view), ...(await linkFindings(project)), ...models];
    });
  }
  if (hosts.includes('claude') && works) {
    await sound('claude', async () => [...folderFindings(project), ...(await claudeFindings(project))]);
  }
  await sound('pulse', () => [pulseFinding(project, hosts), faultsFinding(project)]);
  await sound('journal', () => journalFindings(project));
  const options = { mayLeaveSandbox: () => unconfined };
  if (works && hasPolicy)
    await sound('sandbox', () => trial(project, hosts[0] ?? 'codex', checks, watcher, options).then(() => []));
}
