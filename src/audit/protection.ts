import type { Change } from '../git/trees.ts';
import { changedKeys, type Policy, readPolicy } from '../run/policy.ts';
import type { Findings } from './findings.ts';
import type { Site } from './site.ts';
import type { Terms } from './terms.ts';

/** Judges what the changes from the base to `tree` do to the way that work is checked. It runs no command. */
export async function judgeProtection(
  site: Site,
  terms: Terms,
  _tree: string,
  _changes: Change[],
): Promise<Partial<Findings>> {
  return judgePolicy(site, terms.policy);
}

function judgePolicy(site: Site, pinned: Policy): Partial<Findings> {
  const { policy } = readPolicy(site.project.root);
  const keys = policy ? changedKeys(pinned, policy) : ['it no longer parses'];
  const text = `the policy in AGENTS.md was changed (${keys.join(', ')}); only the user may, between turns`;
  return { failures: keys.length > 0 ? [{ text }] : [] };
}
