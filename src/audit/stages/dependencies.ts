import { changesBetween } from '../../git/trees.ts';
import type { Dependency } from '../../journal/results.ts';
import { attempt } from '../../system/errors.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import { isTestFile } from '../judge/test-files.ts';
import type { Stage } from '../stage.ts';
import { TreePair } from '../tree-pair.ts';

/** The dependencies that a round adds to a manifest. In the final audit, those of the whole run. */
export const newDependencies: Stage = async ({ auditor: { project }, rules, tree }) => {
  const from = rules.round ? rules.base.tree : (rules.run?.baseline ?? rules.base.tree);
  const changes = await changesBetween(project.repo, from, tree);
  const files = new TreePair(project.repo, from, tree, changes);
  const added: Dependency[] = [];
  for (const { path: manifest } of changes.filter(({ path }) => !isTestFile(path))) {
    const packages = TOOLCHAINS.find((toolchain) => toolchain.packages?.manifests.test(manifest))?.packages;
    if (!packages) continue;
    const namesIn = (text = '') => attempt(() => packages.listed(manifest, text.replace(/^\uFEFF|\r/g, ''))) ?? [];
    const [before, after] = [namesIn(await files.before(manifest)), namesIn(await files.after(manifest))];
    added.push(...[...new Set(after)].flatMap((name) => (before.includes(name) ? [] : { name, manifest })));
  }
  return added.length > 0 ? [{ kind: 'new-dependencies', added }] : [];
};
