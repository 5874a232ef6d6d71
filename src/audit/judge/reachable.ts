// Which test files cannot reach a change, by what each file imports. Whatever is in doubt can.
import { posix } from 'node:path';
import { languageOf } from '../../toolchains/lookup.ts';
import type { Modules, SourceTree } from '../../toolchains/toolchain.ts';
import { isSetUp, isSource, isTestFile } from './test-files.ts';

const modulesOf = (path: string): Modules | undefined => languageOf(path)?.modules;
const isCode = (path: string): boolean => isSource(path) || modulesOf(path) !== undefined;

/** All that leads to one of `starts`, by these edges from each file to those that load it. */
function leadingTo(starts: string[], importers: Map<string, string[]>): Set<string> {
  const found = new Set(starts);
  for (const path of found) for (const importer of importers.get(path) ?? []) found.add(importer);
  return found;
}

/** `opaque`: files that may load anything. */
function graphOf(tree: SourceTree): { importers: Map<string, string[]>; opaque: string[] } {
  const loaders = new Map<Modules, ReturnType<Modules['loader']>>();
  const [importers, opaque] = [new Map<string, string[]>(), [] as string[]];
  for (const path of tree.paths.filter(isCode)) {
    const modules = modulesOf(path);
    if (modules && !loaders.has(modules)) loaders.set(modules, modules.loader(tree));
    const text = modules ? tree.read(path) : '';
    const loaded =
      modules && !(isTestFile(path) && modules.startsPrograms.test(text)) && loaders.get(modules)?.(path, text);
    if (!loaded) opaque.push(path);
    for (const target of new Set(loaded || [])) importers.get(target)?.push(path) ?? importers.set(target, [path]);
  }
  return { importers, opaque };
}

/** Those of the files `tests` that cannot reach the files `changed`, which the tree all has. */
export function outOfReach(tree: SourceTree, tests: string[], changed: string[]): string[] {
  const isUnreadProse = (path: string) =>
    /\.(md|rst)$/.test(path) &&
    !isTestFile(path) &&
    !tree.paths.some((other) => isCode(other) && tree.read(other).includes(posix.basename(path)));
  const code = changed.filter((path) => !isUnreadProse(path));
  if (code.some((path) => !modulesOf(path) || isSetUp(path))) return [];
  const { importers, opaque } = graphOf(tree);
  // Code that no test imports is run in some other way, if at all.
  const isImported = (path: string) =>
    [...leadingTo([path], importers)].some((one) => isTestFile(one) || tests.includes(one));
  const isHelper = (path: string) => isTestFile(path) && !tests.includes(path) && !languageOf(path)?.cases.test(path);
  // A helper that no file imports is loaded by the runner itself.
  const isPreloaded = (path: string) => isHelper(path) && !importers.has(path);
  if (!code.every(isImported) || code.some(isHelper) || [...leadingTo(code, importers)].some(isPreloaded)) return [];
  const reaching = leadingTo([...code, ...opaque], importers);
  const shared = [...reaching].filter(
    (path) =>
      modulesOf(path)?.sharedSetUp.test(path) &&
      !tests.includes(path) &&
      (isTestFile(path) || isSetUp(path) || !importers.has(path)),
  );
  const isShared = (test: string) => shared.some((path) => modulesOf(path) === modulesOf(test));
  // A test that imports none of the project's code talks to it from outside.
  const fromInside = leadingTo(
    tree.paths.filter((path) => isSource(path) && !isTestFile(path)),
    importers,
  );
  return tests.filter(
    (test) => modulesOf(test) && isTestFile(test) && fromInside.has(test) && !reaching.has(test) && !isShared(test),
  );
}
