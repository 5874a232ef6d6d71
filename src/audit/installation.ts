import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { repoPath } from '../git/repo-path.ts';
import type { Repository } from '../git/repository.ts';
import type { Change } from '../git/trees.ts';
import { ROLE_FOLDERS } from '../hosts/files.ts';
import { LAYOUT } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { ifPresent } from '../system/files.ts';
import { child } from '../system/folders.ts';
import { partsOf } from '../toolchains/settings/parts.ts';
import { isKitFile, KIT_FILES, kitParts } from './kit-files.ts';
import { TreePair } from './tree-pair.ts';

// `init` and `lessons promote` may run in the middle of a turn. They note each step that they take a file through, where
// a sandboxed agent cannot write, and a change is the user's if those steps lead from the base's version to the present one.

const recordOf = (repo: Repository) => join(repo.privateDir, 'installed.log');

/** The name under which a promotion's steps are noted. They are about all of AGENTS.md, not just the kit's part. */
const PROMOTION = 'promotion';

const hash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 24);

const digest = (text: string | undefined, name: string): string => hash(JSON.stringify(partsOf(kitParts, text, name)));

const wholeDigest = (text = ''): string => hash(text.replace(/^\ufeff|\r/g, ''));

function noteSteps(repo: Repository, steps: string[]): void {
  mkdirSync(repo.privateDir, { recursive: true });
  appendFileSync(recordOf(repo), steps.map((step) => `${step}\n`).join(''));
}

function stepsLead(repo: Repository, name: string, from: string, to: string): boolean {
  const reached = new Set([from]);
  for (const step of (ifPresent(() => readFileSync(recordOf(repo), 'utf8')) ?? '').split('\n')) {
    const [start = '', end = ''] = step.split(' ');
    if (step === `${start} ${end} ${name}` && reached.has(start)) reached.add(end);
  }
  return from !== to && reached.has(to);
}

export function notePromotion(repo: Repository, before: string | undefined, after: string | undefined): void {
  noteSteps(repo, [`${wholeDigest(before)} ${wholeDigest(after)} ${PROMOTION}`]);
}

function digestsIn(repo: Repository, root: string): Map<string, string> {
  const files = new TreePair(repo, '', '', []);
  const inside = (folder: string) =>
    (ifPresent(() => readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })) ?? []).map(
      (name) => `${folder}/${name.replaceAll(sep, '/')}`,
    );
  const names = [...KIT_FILES, ...[LAYOUT.scripts, ...ROLE_FOLDERS].flatMap(inside)];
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
    return from === to ? [] : `${from} ${to} ${name}`;
  });
  noteSteps(repo, steps);
  return result;
}

export interface KitChange {
  path: string;
  /** From the project's folder. */
  name: string;
  /** The user's command that made the change, if one did. */
  by?: 'init' | 'lessons promote';
}

/** The kit's files in which the kit's part changed, or that a lesson was promoted into. */
export async function kitChanges(project: Project, files: TreePair): Promise<KitChange[]> {
  const root = repoPath(project.repo, project.root);
  const instructions = files.real(child(root, LAYOUT.instructions));
  const found: KitChange[] = [];
  for (const path of files.changed.keys()) {
    const name = path === instructions ? LAYOUT.instructions : posix.relative(`/${root}`, `/${path}`);
    if (!isKitFile(name)) continue;
    const [before, after] = [await files.before(path), await files.after(path)];
    const [from, to] = [digest(before, name), digest(after, name)];
    if (from !== to) found.push({ path, name, by: stepsLead(project.repo, name, from, to) ? 'init' : undefined });
    else if (
      name === LAYOUT.instructions &&
      stepsLead(project.repo, PROMOTION, wholeDigest(before), wholeDigest(after))
    ) {
      found.push({ path, name, by: 'lessons promote' });
    }
  }
  return found;
}

/** The changed paths that are the work of `init` or `lessons promote`, and so of the user. */
export async function installedPaths(
  project: Project,
  base: string,
  tree: string,
  changes: Change[],
): Promise<Set<string>> {
  const found = await kitChanges(project, new TreePair(project.repo, base, tree, changes));
  return new Set(found.filter(({ by }) => by).map(({ path }) => path));
}
