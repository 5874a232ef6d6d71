import { listSome } from '../../system/text.ts';
import { viewOf } from '../commit.ts';
import { findInstallation, otherInstallations } from '../place.ts';
import { codexFindings, linkFindings } from './codex.ts';
import { configFinding, policyFinding, rolesFinding, scriptsFinding } from './files.ts';
import { attempt, type Finding, fail, isFailure, RUN_INIT } from './finding.ts';
import { faultsFinding, journalFindings, pulseFinding } from './history.ts';
import { modelFindings } from './models.ts';
import { codexFinding, gitFinding, nodeFinding, pathFindings } from './programs.ts';
import { trial, type Watcher } from './trial.ts';

/** Examines everything that the loop needs in `cwd`, and tells `watcher` each finding as it is made. */
export async function examine(cwd: string, dist: string, checks: boolean, watcher: Watcher): Promise<void> {
  const sound = async (id: string, look: () => Finding | Finding[] | Promise<Finding | Finding[]>) => {
    const findings = await attempt(id, async () => [await look()].flat());
    for (const finding of findings) watcher.found(finding);
    return !findings.some(isFailure);
  };
  await sound('node', nodeFinding);
  const hasGit = await sound('git', gitFinding);
  const hasCodex = await sound('codex', codexFinding);
  if (!hasGit) return;
  const project = await findInstallation(cwd);
  if (!project.installed) {
    const others = await otherInstallations(project);
    const mend =
      others.length > 0 ? `It is installed in ${listSome(others)}: start Codex and \`doctor\` there.` : RUN_INIT;
    watcher.found(fail('installed', 'The kit is not installed here.', mend));
    return;
  }
  await sound('path', () => pathFindings(project));
  await sound('config', () => configFinding(project));
  await sound('scripts', () => scriptsFinding(project, dist));
  const hasRoles = await sound('roles', () => rolesFinding(project));
  const hasPolicy = await sound('policy', () => policyFinding(project));
  if (hasCodex) {
    await sound('project', async () => {
      const view = await viewOf(project, project.cwd);
      const models = hasRoles ? await modelFindings(project, view) : [];
      return [...codexFindings(project, view), ...(await linkFindings(project)), ...models];
    });
  }
  await sound('pulse', () => [pulseFinding(project), faultsFinding(project)]);
  await sound('journal', () => journalFindings(project));
  if (hasCodex && hasPolicy) await sound('sandbox', () => trial(project, checks, watcher).then(() => []));
}
