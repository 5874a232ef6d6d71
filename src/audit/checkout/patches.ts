// Changes to dependencies that a committed patch makes again at each install.

import { join, posix } from 'node:path';
import { applyPatch, parsePatch, reversePatch } from 'diff';
import { pathsIn, pathsMatching, textIn } from '../../git/contents.ts';
import type { Repository } from '../../git/repository.ts';
import { attempt } from '../../system/errors.ts';
import { readBytes } from '../../system/files.ts';
import { literally } from '../../system/text.ts';
import { isSetUp, isSource } from '../judge/test-files.ts';

const MAX_BYTES = 16 * 1024 * 1024;
/** What has an install apply the patches, besides the name of one. */
const APPLIES = ['patch-package', 'patchedDependencies', 'patches/'];

/** The files among these, from the root, that hold what a patch in `tree` puts there. */
export async function patchedAmong(repo: Repository, tree: string, files: string[]): Promise<string[]> {
  const patches = files.length > 0 ? (await pathsIn(repo, tree)).filter((path) => /\.(patch|diff)$/.test(path)) : [];
  if (patches.length === 0) return [];
  const named = [...APPLIES, ...patches.map((path) => posix.basename(path))];
  const callers = await pathsMatching(repo, tree, named.map(literally));
  if (!callers.some((path) => (isSetUp(path) || isSource(path)) && !/lock|^\.(codex|git)/.test(path))) return [];
  const texts = await Promise.all(patches.map((path) => textIn(repo, tree, path)));
  const parts = texts.flatMap((text) => attempt(() => parsePatch(text)) ?? []);
  return files.filter((path) => {
    const text = attempt(() => readBytes(join(repo.root, path), MAX_BYTES)?.toString()) ?? '';
    const isFor = ({ newFileName = '' }) => `/${path}`.endsWith(`/${newFileName.replace(/^b\//, '')}`);
    return parts.some((part) => isFor(part) && applyPatch(text, reversePatch(part)) !== false);
  });
}
