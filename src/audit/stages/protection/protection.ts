import { posix } from 'node:path';
import { changedKeys, type Policy, readPolicy } from '../../../config/policy.ts';
import { repoPath } from '../../../git/repo-path.ts';
import type { Change } from '../../../git/trees.ts';
import { LAYOUT } from '../../../hosts/layout.ts';
import { checksOf, isUnfinished } from '../../../journal/state.ts';
import type { Project } from '../../../project/project.ts';
import { child } from '../../../system/folders.ts';
import type { Auditor } from '../../../workspace/auditor.ts';
import { checkCommands, criterionCommands } from '../../commands.ts';
import type { Finding } from '../../findings/findings.ts';
import type { Breach } from '../../findings/protection.ts';
import { kitChanges } from '../../installation.ts';
import type { Byproducts } from '../../judge/byproducts.ts';
import { pathMatcher } from '../../judge/paths.ts';
import type { AuditRules } from '../../rules.ts';
import type { Facts } from '../../stage.ts';
import { TreePair } from '../../tree-pair.ts';
import { afterWaivers, type Inspection } from './breach.ts';
import { hiddenFiles, newIgnoreRules } from './ignores.ts';
import { newFocusMarkers } from './markers.ts';
import { inspectWiring } from './wiring.ts';

const OVERRIDE = 'AGENTS.override.md';

type ProtectionFacts = Pick<Facts, 'rules' | 'tree' | 'changes' | 'oversized' | 'withheld'> & {
  auditor: Pick<Auditor, 'project'>;
  byproducts: Pick<Byproducts, 'fresh'>;
};

/** What the changes do to the way that work is checked. It runs no command. */
export async function protection(facts: ProtectionFacts): Promise<Finding[]> {
  const { project } = facts.auditor;
  const rules = { ...facts.rules, byproducts: [...facts.rules.byproducts, ...facts.byproducts.fresh] };
  const files = new TreePair(project.repo, rules.base.tree, facts.tree, facts.changes);
  const { breaches, findings } = await findBreaches(project, rules, files, facts.withheld);
  const large = new Map(
    facts.oversized.flatMap(({ path, status }) => (files.changed.has(path) ? [] : [[path, status]])),
  );
  return [...afterWaivers(project.repo, rules, [...breaches, ...listedPaths(project, rules, large)]), ...findings];
}

/** All that is wrong with the changes, before waivers. */
export async function findBreaches(
  project: Project,
  rules: AuditRules,
  files: TreePair,
  withheld: string[] = [],
): Promise<Inspection> {
  const latest = project.store.latest();
  const run = isUnfinished(latest) ? latest : undefined;
  const kit = await inspectKit(project, files);
  const listed = listedPaths(project, rules, files.changed).filter(({ path }) => !kit.installed.includes(path));
  const focused = await newFocusMarkers(files);

  const since = run ? Date.parse(run.openedAt) : 0;
  files.reveal(await hiddenFiles(files, repoPath(project.repo, project.root), since, withheld));
  // A round runs only its own `accept`, but must not weaken what the final audit is going to run.
  const criteria = criterionCommands([...rules.criteria, ...(run?.criteria ?? [])], rules.policy);
  const wiring = await inspectWiring(files, [...checkCommands(project, checksOf(rules)), ...criteria]);
  const own = [...policyBreaches(project, rules.policy, files), ...kit.breaches, ...overrides(project, files)];
  return {
    breaches: [...own, ...listed, ...wiring.breaches, ...focused],
    findings: [...wiring.findings, ...kit.findings, ...(await newIgnoreRules(files))],
  };
}

async function inspectKit(project: Project, files: TreePair): Promise<Inspection & { installed: string[] }> {
  const changes = await kitChanges(project, files);
  const paths = changes.filter(({ by }) => by === 'init').map(({ path }) => path);
  return {
    breaches: changes
      .filter(({ by }) => !by)
      .map(({ path, name }) => ({
        path,
        rule: name === LAYOUT.instructions ? 'protocol' : 'kit-file',
        waivable: false,
      })),
    installed: changes.filter(({ by }) => by).map(({ path }) => path),
    findings: paths.length > 0 ? [{ kind: 'kit-reinstalled', paths }] : [],
  };
}

function policyBreaches(project: Project, pinned: Policy, files: TreePair): Breach[] {
  const { policy } = readPolicy(project.root);
  const path = files.real(child(repoPath(project.repo, project.root), LAYOUT.instructions));
  if (!policy) return [{ path, rule: 'policy-broken', waivable: false }];
  const keys = changedKeys(pinned, policy);
  return keys.length > 0 ? [{ path, rule: 'policy', keys, waivable: false }] : [];
}

/** A host may read an override in place of the AGENTS.md beside it. */
function overrides(project: Project, { changed }: TreePair): Breach[] {
  const hidesProtocol = child(repoPath(project.repo, project.root), OVERRIDE);
  return [...changed]
    .filter(([path, status]) => status === 'added' && posix.basename(path) === OVERRIDE)
    .map(([path]) =>
      path === hidesProtocol
        ? { path, rule: 'hides-protocol', waivable: false }
        : { path, rule: 'override', waivable: true },
    );
}

export function listedPaths(
  { repo, root }: Project,
  { policy, byproducts }: AuditRules,
  changed: ReadonlyMap<string, Change['status']>,
): Breach[] {
  const isLocked = pathMatcher(repo, repoPath(repo, root), policy.locked);
  const isProtected = pathMatcher(repo, repoPath(repo, root), policy.protect);
  return [...changed].flatMap(([path, status]): Breach[] => {
    if (byproducts.includes(path)) return [];
    if (isLocked(path)) return [{ path, rule: 'locked', status, waivable: false }];
    return isProtected(path) ? [{ path, rule: 'protected', status, waivable: true }] : [];
  });
}
