import { posix } from 'node:path';
import { changedKeys, type Policy, readPolicy } from '../../../config/policy.ts';
import type { Change } from '../../../git/trees.ts';
import { LAYOUT } from '../../../hosts/layout.ts';
import { checksOf, isUnfinished } from '../../../journal/state.ts';
import { type Project, repoPath } from '../../../project/project.ts';
import { child } from '../../../system/folders.ts';
import { listSome } from '../../../system/text.ts';
import type { Auditor } from '../../../workspace/auditor.ts';
import { checkCommands, criterionCommands } from '../../commands.ts';
import { kitChanges } from '../../installation.ts';
import type { Findings } from '../../judge/findings.ts';
import { pathMatcher } from '../../judge/paths.ts';
import type { AuditRules } from '../../rules.ts';
import { TreePair } from '../../tree-pair.ts';
import { type Breach, findingsFrom, type Judgement } from './breach.ts';
import { hiddenFiles, newIgnoreRules } from './ignores.ts';
import { newFocusMarkers } from './markers.ts';
import { judgeWiring } from './wiring.ts';

const OVERRIDE = 'AGENTS.override.md';

/** Judges what the changes from the base to `tree` do to the way that work is checked. It runs no command. */
export async function judgeProtection(
  { project }: Pick<Auditor, 'project'>,
  rules: AuditRules,
  tree: string,
  changes: Change[],
  oversized: Change[] = [],
  withheld: string[] = [],
): Promise<Partial<Findings>> {
  const files = new TreePair(project.repo, rules.base.tree, tree, changes);
  const { breaches, flags } = await findBreaches(project, rules, files, withheld);
  const large = new Map(oversized.flatMap(({ path, status }) => (files.changed.has(path) ? [] : [[path, status]])));
  const found = findingsFrom(project.repo, rules, [...breaches, ...listedPaths(project, rules, large)]);
  return { ...found, flags: [...found.flags, ...flags] };
}

/** All that is wrong with the changes, before waivers. */
export async function findBreaches(
  project: Project,
  rules: AuditRules,
  files: TreePair,
  withheld: string[] = [],
): Promise<Judgement> {
  const latest = project.store.latest();
  const run = isUnfinished(latest) ? latest : undefined;
  const kit = await judgeKit(project, files);
  const listed = listedPaths(project, rules, files.changed).filter(({ path }) => !kit.installed.includes(path));
  const focused = await newFocusMarkers(files);

  const since = run ? Date.parse(run.openedAt) : 0;
  files.reveal(await hiddenFiles(files, repoPath(project.repo, project.root), since, withheld));
  // A round runs only its own `accept`, but must not weaken what the final audit is going to run.
  const criteria = criterionCommands([...rules.criteria, ...(run?.criteria ?? [])], rules.policy);
  const wiring = await judgeWiring(files, [...checkCommands(project, checksOf(rules)), ...criteria]);
  const own = [...policyBreaches(project, rules.policy, files), ...kit.breaches, ...overrides(project, files)];
  return {
    breaches: [...own, ...listed, ...wiring.breaches, ...focused],
    flags: [...wiring.flags, ...kit.flags, ...(await newIgnoreRules(files))],
  };
}

async function judgeKit(project: Project, files: TreePair): Promise<Judgement & { installed: string[] }> {
  const changes = await kitChanges(project, files);
  const rewritten = changes.filter(({ by }) => by === 'init').map(({ path }) => path);
  const breaches = changes
    .filter(({ by }) => !by)
    .map(({ path, name }) => {
      const what = name === LAYOUT.instructions ? `the protocol section of ${path}` : `the kit's own file ${path}`;
      return { path, text: `${what} was changed; only the user may, between turns`, waivable: false };
    });
  return {
    breaches,
    installed: changes.filter(({ by }) => by).map(({ path }) => path),
    flags: rewritten.length > 0 ? [`init rewrote the kit's files: ${listSome(rewritten)}`] : [],
  };
}

function policyBreaches(project: Project, pinned: Policy, files: TreePair): Breach[] {
  const { policy } = readPolicy(project.root);
  const keys = policy ? changedKeys(pinned, policy) : ['it no longer parses'];
  const path = files.real(child(repoPath(project.repo, project.root), LAYOUT.instructions));
  const text = `the policy in AGENTS.md was changed (${keys.join(', ')}); only the user may, between turns`;
  return keys.length > 0 ? [{ path, text, waivable: false }] : [];
}

/** Codex reads an override in place of the AGENTS.md beside it. */
function overrides(project: Project, { changed }: TreePair): Breach[] {
  const hidesProtocol = child(repoPath(project.repo, project.root), OVERRIDE);
  return [...changed]
    .filter(([path, status]) => status === 'added' && posix.basename(path) === OVERRIDE)
    .map(([path]) =>
      path === hidesProtocol
        ? { path, text: `a new ${path} hides the protocol from Codex; only the user may add one`, waivable: false }
        : { path, text: `a new ${path} overrides the instructions for its folder`, waivable: true },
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
    if (isLocked(path))
      return [
        { path, text: `${path} is locked by the policy and was ${status}; no waiver can allow that`, waivable: false },
      ];
    return isProtected(path)
      ? [{ path, text: `${path} is protected by the policy and was ${status}`, waivable: true }]
      : [];
  });
}
