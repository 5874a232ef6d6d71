// An audit while the executor is still at work. The round's own audit then need not run the commands again.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { pathsIn } from '../git/contents.ts';
import type { Audit } from '../journal/results.ts';
import { attempt } from '../system/errors.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { survey } from '../workspace/ignored/survey.ts';
import { vouchForEarlyResults } from '../workspace/results/reuse.ts';
import { audit } from './audit.ts';
import { sortOutside, stateOf } from './checkout/ignored.ts';
import type { AuditRules } from './rules.ts';

export async function auditAhead(auditor: Auditor, rules: AuditRules): Promise<Audit> {
  const { repo } = auditor.project;
  const began = Date.now();
  const early = { ...auditor, isEarly: true };
  const found = await audit(early, { ...rules, round: rules.round && { ...rules.round, isLast: false } });
  // A file that was changed and put back leaves the snapshot as it was, but not its change time.
  const wasTouched = (path: string) =>
    !rules.byproducts.includes(path) && (attempt(() => lstatSync(join(repo.root, path)).ctimeMs) ?? 0) >= began;
  if (rules.run && !(await pathsIn(repo, found.tree)).some(wasTouched)) {
    const now = await survey(repo, rules.run.id, rules.run.round);
    vouchForEarlyResults(early, stateOf({ ...now, ...sortOutside(repo.root, now) }));
  }
  return found;
}
