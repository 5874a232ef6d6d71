import type { Excuse } from '../../../config/contract.ts';
import type { Repository } from '../../../git/repository.ts';
import { child } from '../../../system/folders.ts';
import type { Finding } from '../../findings/findings.ts';
import type { Breach } from '../../findings/protection.ts';
import { pathMatcher } from '../../judge/paths.ts';
import type { AuditRules } from '../../rules.ts';

/** What a rule has found: the breaches, which a waiver may yet cover, and the rest. */
export interface Inspection {
  breaches: Breach[];
  findings: Finding[];
}

/** The breaches that stand, and those that each waiver covers. */
export function applyWaivers<T extends Pick<Breach, 'path' | 'waivable'>>(
  repo: Repository,
  { dir, waivers }: AuditRules,
  breaches: T[],
) {
  const covers = waivers.map((waiver) => ({
    waiver,
    matches: pathMatcher(repo, dir, [waiver.subject]),
    waived: [] as T[],
  }));
  const unwaived = breaches.filter((breach) => {
    // A waiver that names the file speaks for it better than a glob that happens to cover it.
    const fitting = breach.waivable ? covers.filter(({ matches }) => matches(breach.path)) : [];
    const cover = fitting.find(({ waiver }) => !waiver.subject.includes('*')) ?? fitting[0];
    cover?.waived.push(breach);
    return !cover;
  });
  return { unwaived, covers };
}

/** One that names no file and no folder: it covers a made-up path, or all files of a kind wherever they are. */
function isBlanket({ subject }: Excuse, matches: (path: string) => boolean, dir: string): boolean {
  return matches(child(dir, 'q7/z')) || /^(\.?\/)?(\*+\/)*\*+(\.[^/]*)?\/?$/.test(subject);
}

const MAX_FAILURES = 50;

export function afterWaivers(repo: Repository, rules: AuditRules, breaches: Breach[]): Finding[] {
  const { unwaived, covers } = applyWaivers(repo, rules, breaches);
  // What no waiver can excuse comes first, so that it is never among those left out.
  const ordered = unwaived.toSorted((first, second) => Number(first.waivable) - Number(second.waivable));
  const found = ordered.slice(0, MAX_FAILURES).map(
    (breach, at): Finding => ({
      kind: 'breach',
      breach,
      more: at === MAX_FAILURES - 1 ? ordered.length - MAX_FAILURES : 0,
    }),
  );
  for (const { waiver, matches, waived } of covers) {
    if (isBlanket(waiver, matches, rules.dir)) found.push({ kind: 'blanket-waiver', waiver });
    if (waived.length > 0) found.push({ kind: 'breaches-waived', waiver, breaches: waived });
  }
  return found;
}
