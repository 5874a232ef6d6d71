import { pathsIn } from '../../git/contents.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import type { Unlocked } from '../../toolchains/toolchain.ts';
import type { Finding } from '../findings/findings.ts';
import { isTestFile } from '../judge/test-files.ts';
import type { Stage } from '../stage.ts';
import { TreePair } from '../tree-pair.ts';

/** An install from the lock file has to give what the manifests ask for. What it lacked before is not the work's doing. */
export const lockFiles: Stage = async ({ auditor, rules, tree, changes }) => {
  const { repo } = auditor.project;
  const files = new TreePair(repo, rules.base.tree, tree, changes);
  const found: Finding[] = [];
  for (const { installs } of TOOLCHAINS) {
    if (!installs || !changes.some(({ path }) => installs.manifests.test(path))) continue;
    const unlockedIn = async (version: string, read: (path: string) => Promise<string | undefined>) => {
      const paths = (await pathsIn(repo, version)).filter((path) => installs.manifests.test(path) && !isTestFile(path));
      return installs.unlocked(
        new Map(await Promise.all(paths.map(async (path) => [path, (await read(path)) ?? ''] as const))),
      );
    };
    const now = await unlockedIn(tree, (path) => files.after(path));
    const before = now.length > 0 ? await unlockedIn(rules.base.tree, (path) => files.before(path)) : [];
    const fresh = now.filter(
      ({ name, manifest }) => !before.some((was) => was.name === name && was.manifest === manifest),
    );
    for (const manifest of new Set(fresh.map((one) => one.manifest))) {
      const own = fresh.filter((one) => one.manifest === manifest);
      found.push({ kind: 'not-locked', ...(own[0] as Unlocked), names: [...new Set(own.map(({ name }) => name))] });
    }
  }
  return found;
};
