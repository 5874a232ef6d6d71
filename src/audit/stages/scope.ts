import { versionsBetween } from '../../git/versions.ts';
import type { Finding } from '../findings/findings.ts';
import { boundsOf } from '../judge/paths.ts';
import type { Facts, Stage } from '../stage.ts';

/** A round has to change something, unless what it closes was already met, and only within its scope. */
export const scopeOfChanges: Stage = async (facts) => {
  const { auditor, rules, byAgents, written } = facts;
  const { round } = rules;
  if (round && byAgents.length === 0)
    return [{ kind: round.closes && round.passedBefore ? 'already-met' : 'nothing-changed' }];
  if (round?.closes && (await onlyTicks(facts))) return [{ kind: 'only-ticked' }];
  const { inScope, isListed } = boundsOf(auditor.project, rules);
  const outside = byAgents.map(({ path }) => path).filter((path) => !inScope(path));
  const byCommands = written.filter((path) => outside.includes(path) || isListed(path));
  const found: Finding[] = [];
  if (outside.length > 0) found.push({ kind: 'outside-scope', paths: outside });
  if (byCommands.length > 0) found.push({ kind: 'written-out-of-bounds', paths: byCommands });
  return found;
};

const unticked = (text = ''): string =>
  text
    .replace(/\[[ xX]\]/g, '[]')
    .replace(/\s+/g, ' ')
    .trim();

async function onlyTicks({ auditor, rules, tree, byAgents }: Facts): Promise<boolean> {
  const paths = byAgents.map(({ path }) => path);
  if (!paths.every((path) => path === rules.run?.planFile || path.endsWith('.md'))) return false;
  const files = await versionsBetween(auditor.project.repo, rules.base.tree, tree, (path) => paths.includes(path));
  return files.every(
    ({ path, before, after }) => !paths.includes(path) || (before && unticked(before.text) === unticked(after?.text)),
  );
}
