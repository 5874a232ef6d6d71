import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import type { Repository } from '../../git/repository.ts';
import type { Change } from '../../git/trees.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import { type Project, repoPath } from '../../run/project.ts';
import { ifPresent } from '../../system/files.ts';
import { child } from '../../system/folders.ts';
import { partsOf } from '../../toolchains/settings/parts.ts';
import { isKitFile, kitParts } from './kit.ts';
import { TreePair } from './tree-pair.ts';

// `init` may run in the middle of a turn. It notes each step that it takes a file through, where a sandboxed agent
// cannot write, and a change is the user's if those steps lead from the base's version to the present one.

const recordOf = (repo: Repository) => join(repo.privateDir, 'installed.log');

function digest(text: string | undefined, name: string): string {
  return createHash('sha256')
    .update(JSON.stringify(partsOf(kitParts, text, name)))
    .digest('hex')
    .slice(0, 24);
}

function digestsIn(repo: Repository, root: string): Map<string, string> {
  const files = new TreePair(repo, '', '', []);
  const inside = (folder: string) =>
    (ifPresent(() => readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })) ?? []).map(
      (name) => `${folder}/${name.replaceAll(sep, '/')}`,
    );
  const names = [
    LAYOUT.instructions,
    LAYOUT.config,
    LAYOUT.settings,
    ...inside(LAYOUT.scripts),
    ...inside(LAYOUT.roles),
  ];
  return new Map(
    names.filter(isKitFile).map((name) => [name, digest(files.onDisk(child(repoPath(repo, root), name)), name)]),
  );
}

/** Runs `write`, which installs the kit in the folder `root`, and notes what it changed. */
export async function recordingInstall<T>(repo: Repository, root: string, write: () => T | Promise<T>): Promise<T> {
  const before = digestsIn(repo, root);
  const result = await write();
  const after = digestsIn(repo, root);
  const steps = [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    const [from, to] = [before, after].map((digests) => digests.get(name) ?? digest(undefined, name));
    return from === to ? [] : `${from} ${to} ${name}\n`;
  });
  mkdirSync(repo.privateDir, { recursive: true });
  appendFileSync(recordOf(repo), steps.join(''));
  return result;
}

export interface KitChange {
  path: string;
  /** From the project's folder. */
  name: string;
  byInit: boolean;
}

/** The kit's files in which the kit's part changed. */
export async function kitChanges(project: Project, files: TreePair): Promise<KitChange[]> {
  const root = repoPath(project.repo, project.root);
  const instructions = files.real(child(root, LAYOUT.instructions));
  const found: KitChange[] = [];
  for (const path of files.changed.keys()) {
    const name = path === instructions ? LAYOUT.instructions : posix.relative(`/${root}`, `/${path}`);
    if (!isKitFile(name)) continue;
    const [from, to] = [digest(await files.before(path), name), digest(await files.after(path), name)];
    if (from === to) continue;
    const reached = new Set([from]);
    for (const step of (ifPresent(() => readFileSync(recordOf(project.repo), 'utf8')) ?? '').split('\n')) {
      const [start = '', end = ''] = step.split(' ');
      if (step === `${start} ${end} ${name}` && reached.has(start)) reached.add(end);
    }
    found.push({ path, name, byInit: reached.has(to) });
  }
  return found;
}

/** The changed paths that are the work of `init`, and so of the user. */
export async function installedPaths(
  project: Project,
  base: string,
  tree: string,
  changes: Change[],
): Promise<Set<string>> {
  const found = await kitChanges(project, new TreePair(project.repo, base, tree, changes));
  return new Set(found.filter(({ byInit }) => byInit).map(({ path }) => path));
}
