import { newSkip, outsideScope } from '../../../templates/edits.ts';
import { type Breach, describeBreach } from '../../audit/findings/protection.ts';
import { kitChanges } from '../../audit/installation.ts';
import { pathMatcher } from '../../audit/judge/paths.ts';
import type { AuditRules } from '../../audit/rules.ts';
import { applyWaivers } from '../../audit/stages/protection/breach.ts';
import { newSkips } from '../../audit/stages/protection/markers.ts';
import { findBreaches } from '../../audit/stages/protection/protection.ts';
import type { TreePair } from '../../audit/tree-pair.ts';
import type { Project } from '../../project/project.ts';

type Warning = Pick<Breach, 'path' | 'waivable'> & { text: string };

/** What the audit would refuse if the round ended now, as far as that can be told with no command run. */
export async function foreseenBreaches(
  project: Project,
  rules: AuditRules,
  files: TreePair,
  edited: string[],
): Promise<Warning[]> {
  const { repo } = project;
  const installed = (await kitChanges(project, files)).filter(({ by }) => by).map(({ path }) => path);
  const inScope = pathMatcher(repo, rules.dir, rules.scope);
  const outside = [...files.changed.keys()]
    .filter(
      (path) =>
        rules.scope.length > 0 && !inScope(path) && !rules.byproducts.includes(path) && !installed.includes(path),
    )
    .map((path) => ({ path, text: outsideScope(path), waivable: false }));

  // A waiver may give a test's name with its file or its group, or with `*` for a part of it.
  const isExcused = (title: string) =>
    rules.waivers.some(
      ({ subject }) =>
        subject.includes(title) || (subject.includes('*') && subject.split('*').every((part) => title.includes(part))),
    );
  const skips: Warning[] = [];
  for (const path of edited) {
    const titles = (await newSkips(files, path)).filter((title) => !isExcused(title));
    if (titles.length > 0) skips.push({ path, text: newSkip(path, titles), waivable: true });
  }
  // Last, since it adds ignored files to the comparison, and the scope does not count those.
  const { breaches } = await findBreaches(project, rules, files);
  const worded = breaches.map((breach) => ({ ...breach, text: describeBreach(breach) }));
  return applyWaivers(repo, rules, [...worded, ...outside, ...skips]).unwaived;
}
