import type { CommandResult } from '../../journal/results.ts';
import { commandOf, identityOf } from '../../journal/results.ts';
import type { Auditor } from '../../workspace/auditor.ts';
import type { Survey } from '../../workspace/ignored/survey.ts';
import { observe } from '../../workspace/results/lists.ts';
import { sortOutside } from './ignored.ts';
import { fallsShort, runInCheckout } from './run.ts';

/** A check may be red only because the user's outputs are stale or missing. Then its result after the build counts. */
export async function onceBuilt(
  auditor: Auditor,
  results: CommandResult[],
  tree: string,
  found: Survey,
): Promise<CommandResult[]> {
  const { build, logs, project } = auditor;
  const red = results.filter(({ outcome }) => outcome === 'fail');
  if (!build || red.length === 0) return results;
  const checkout = { tree, ignored: sortOutside(project.repo.root, found).kept, version: '', paths: [], build };
  const built = (await runInCheckout(auditor, checkout, red.map(commandOf))).results ?? [];
  return results.map((result) => {
    const other = built.find((each) => identityOf(each) === identityOf(result));
    return other && fallsShort(observe(logs, result), observe(logs, other)) ? other : result;
  });
}
