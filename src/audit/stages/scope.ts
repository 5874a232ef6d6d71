import type { Finding } from '../findings/findings.ts';
import { boundsOf } from '../judge/paths.ts';
import type { Stage } from '../stage.ts';

/** A round has to change something, and only within its scope. */
export const scopeOfChanges: Stage = ({ auditor, rules, byAgents, written }) => {
  if (rules.round && byAgents.length === 0) return [{ kind: 'nothing-changed' }];
  const { inScope, isListed } = boundsOf(auditor.project, rules);
  const outside = byAgents.map(({ path }) => path).filter((path) => !inScope(path));
  const byCommands = written.filter((path) => outside.includes(path) || isListed(path));
  const found: Finding[] = [];
  if (outside.length > 0) found.push({ kind: 'outside-scope', paths: outside });
  if (byCommands.length > 0) found.push({ kind: 'written-out-of-bounds', paths: byCommands });
  return found;
};
