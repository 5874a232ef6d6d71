// What agents have done to the dependencies, and to the user's own ignored files.

import { pathsIn, pathsMatching, textIn } from '../../git/contents.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import type { AddedPackage } from '../../workspace/ignored/dependencies.ts';
import { waiverSince } from '../checkout/ignored.ts';
import { unclean } from '../findings/checkout.ts';
import type { Finding } from '../findings/findings.ts';
import { isSource } from '../judge/test-files.ts';
import { MAX_WAIVABLE, waiverForPath } from '../judge/waivers.ts';
import type { Facts, Stage } from '../stage.ts';

const MAX_PACKAGES = 20;

export const ignoredChanges: Stage = async (facts) => {
  const { auditor, rules, ignored } = facts;
  if (!ignored) return [];
  const { repo } = auditor.project;
  const found: Finding[] = ignored.overwritten.slice(0, MAX_WAIVABLE).map((path) => ({
    kind: 'local-file-changed',
    path,
    isGone: ignored.inventory.saved[path] === null,
    waiver: waiverForPath(repo, rules.dir, rules.waivers, path),
  }));
  const waived = ignored.edited.filter((path) => waiverSince(repo, rules, path));
  const edited = ignored.edited.filter((path) => !waived.includes(path));
  if (edited.length > 0) found.push({ kind: 'dependency-edited', paths: edited });
  if (waived.length > 0) found.push(unclean(rules, { why: 'waived', paths: waived }));
  return [...found, ...(await undeclaredPackages(facts, ignored.inventory.packages))];
};

/** Packages that an agent installed and the code loads, but that no manifest asks for. */
async function undeclaredPackages({ auditor, tree }: Facts, packages: AddedPackage[]): Promise<Finding[]> {
  const { repo } = auditor.project;
  const found: Finding[] = [];
  for (const { name: toolchain, installs } of TOOLCHAINS) {
    const own = packages.filter((one) => one.toolchain === toolchain);
    if (!installs || own.length === 0) continue;
    const manifests = (await pathsIn(repo, tree)).filter((path) => installs.manifests.test(path));
    const texts = await Promise.all(manifests.map((path) => textIn(repo, tree, path)));
    const undeclared = own.filter(({ name }) => !texts.some((text) => installs.declares(text, name)));
    for (const { name, imported } of undeclared.slice(0, MAX_PACKAGES)) {
      const user = (await pathsMatching(repo, tree, [imported])).find(isSource);
      if (user) found.push({ kind: 'package-undeclared', name, path: user });
    }
  }
  return found;
}
