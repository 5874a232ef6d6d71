import type { Excuse } from '../../../config/contract.ts';
import type { Repository } from '../../../git/repository.ts';
import type { Failure } from '../../../journal/results.ts';
import { child } from '../../../system/folders.ts';
import { clip, listSome, oneLine } from '../../../system/text.ts';
import type { Findings } from '../../judge/findings.ts';
import { pathMatcher } from '../../judge/paths.ts';
import type { AuditRules } from '../../rules.ts';

/** A change to one file that the audit refuses. */
export interface Breach {
  path: string;
  text: string;
  waivable: boolean;
}

export interface Judgement {
  breaches: Breach[];
  flags: string[];
}

/** The breaches that stand, and those that each waiver covers. */
export function applyWaivers(repo: Repository, { dir, waivers }: AuditRules, breaches: Breach[]) {
  const covers = waivers.map((waiver) => ({
    waiver,
    matches: pathMatcher(repo, dir, [waiver.subject]),
    waived: [] as Breach[],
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

export function findingsFrom(repo: Repository, rules: AuditRules, breaches: Breach[]): Omit<Findings, 'facts'> {
  const { unwaived, covers } = applyWaivers(repo, rules, breaches);
  const flags = covers.flatMap(({ waiver, matches, waived }) => {
    const subject = JSON.stringify(waiver.subject);
    const reason = clip(oneLine(waiver.reason), 300);
    const used = `waived by ${subject} (${reason}): ${listSome(
      waived.map(({ text }) => text),
      3,
    )}`;
    return [
      ...(isBlanket(waiver, matches, rules.dir)
        ? [`blanket waiver ${subject} names no particular file or test (${reason})`]
        : []),
      ...(waived.length > 0 ? [used] : []),
    ];
  });
  // What no waiver can mend comes first, so that it is never among those left out.
  const ordered = unwaived.toSorted((first, second) => Number(first.waivable) - Number(second.waivable));
  const failures = ordered
    .slice(0, MAX_FAILURES)
    .map(({ path, text, waivable }): Failure => (waivable ? { text, waiver: path } : { text }));
  const last = failures.at(-1);
  if (last && ordered.length > MAX_FAILURES) last.text += `; so too ${ordered.length - MAX_FAILURES} more files`;
  return { failures, flags };
}
