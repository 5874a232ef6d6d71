import { existsSync, lstatSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../system/files.ts';
import { fromRaw, git, gitRawList, rawInput } from './git.ts';
import type { Repository } from './repository.ts';
import { shadow } from './shadow.ts';

const UNTRACKED = ['ls-files', '-z', '--others', '--exclude-standard'];
const STATE_FOLDER = /(^|\/)\.lh-state(\/|$)/;
const IGNORE_FILE = /(^|\/)\.gitignore$/;

/**
 * The raw paths that a snapshot covers. With a `base` tree, changed ignore rules neither drop a file that the base
 * holds nor let in one that the base's rules ignored.
 */
export async function coveredPaths(repo: Repository, base?: string): Promise<Set<string>> {
  const [staged, untracked, inBase] = await Promise.all([
    gitRawList(['ls-files', '-z', '--stage'], { cwd: repo.root }),
    gitRawList(UNTRACKED, { cwd: repo.root }),
    base ? gitRawList(['ls-tree', '-r', '-z', '--name-only', base], shadow(repo)) : [],
  ]);
  const covered = new Set(inBase);
  const unsure = [...untracked];
  for (const entry of staged) {
    const path = entry.slice(entry.indexOf('\t') + 1);
    if (entry.startsWith('160000')) unsure.push(`${path}/`);
    else covered.add(path);
  }
  const fresh = (await withNestedFiles(repo, unsure)).filter((path) => !covered.has(path) && !STATE_FOLDER.test(path));
  const ignored = new Set(base ? await ignoredByBase(repo, base, inBase, fresh) : []);
  for (const path of fresh) if (!ignored.has(path)) covered.add(path);
  for (const path of covered) if (STATE_FOLDER.test(path)) covered.delete(path);
  return covered;
}

/** Git lists a nested repository as `folder/`. Its files are listed by the shadow, so its own config is never read. */
async function withNestedFiles(repo: Repository, paths: string[]): Promise<string[]> {
  const nested: string[][] = [];
  for (const folder of paths.filter((path) => path.endsWith('/'))) {
    const top = join(repo.root, fromRaw(folder.slice(0, -1)));
    if (!ifPresent(() => lstatSync(top))?.isDirectory()) continue;
    const options = shadow(repo, { GIT_WORK_TREE: top, GIT_INDEX_FILE: join(repo.vault, 'no-index') });
    const inside = (await gitRawList(UNTRACKED, options)).map((path) => folder + path);
    nested.push(await withNestedFiles(repo, inside));
  }
  return [paths.filter((path) => !path.endsWith('/')), ...nested].flat();
}

async function ignoredByBase(repo: Repository, base: string, inBase: string[], paths: string[]): Promise<string[]> {
  const rules = inBase.filter((path) => IGNORE_FILE.test(path));
  if (paths.length === 0 || rules.length === 0) return [];
  const folder = mkdtempSync(join(repo.vault, 'rules-'));
  const index = `${folder}.index`;
  try {
    const options = shadow(repo, { GIT_WORK_TREE: folder, GIT_INDEX_FILE: index });
    await git(['read-tree', base], options);
    await git(['checkout-index', '-z', '--stdin'], { ...options, input: rawInput(rules) });
    // The prefix keeps a name that starts with a colon from being read as pathspec magic.
    const input = rawInput(paths.map((path) => `./${path}`));
    const matches = await gitRawList(['check-ignore', '--no-index', '-z', '--stdin'], {
      ...options,
      input,
      allow: [1],
    });
    return matches.map((path) => path.slice(2));
  } finally {
    for (const path of [folder, index].filter(existsSync)) rmSync(path, { recursive: true });
  }
}
