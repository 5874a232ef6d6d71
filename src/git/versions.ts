import { fromRaw, git, gitBytes, gitRawList, rawInput } from './git.ts';
import type { Repository } from './repository.ts';
import { inSnapshotRepo } from './snapshot-repo.ts';
import { diffFields } from './trees.ts';

export interface Version {
  mode: string;
  id: string;
  /** Empty unless it was asked for. */
  text: string;
}

/** A changed file, on both sides. */
export interface Versions {
  path: string;
  /** The path as git has it, a character to a byte. */
  raw: string;
  before?: Version;
  after?: Version;
}

export async function versionsBetween(
  repo: Repository,
  from: string,
  to: string,
  needsText: (path: string) => boolean,
): Promise<Versions[]> {
  const fields = await diffFields(repo, from, to);
  const version = (mode = '', id = '') => (/^0+$/.test(mode) ? undefined : { mode, id, text: '' });
  const files: Versions[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] as string).slice(1).split(' ');
    const raw = fields[at + 1] as string;
    files.push({ path: fromRaw(raw), raw, before: version(oldMode, oldId), after: version(newMode, newId) });
  }
  const wanted = files
    .filter(({ path }) => needsText(path))
    .flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
    .filter(({ mode }) => mode.startsWith('100'));
  if (wanted.length === 0) return files;
  const input = wanted.map(({ id }) => `${id}\n`).join('');
  const bytes = await gitBytes(['cat-file', '--batch=%(objectsize)'], { ...inSnapshotRepo(repo), input });
  let at = 0;
  for (const blob of wanted) {
    const start = bytes.indexOf('\n', at) + 1;
    const end = start + Number(bytes.toString('latin1', at, start));
    blob.text = bytes.toString('utf8', start, end);
    at = end + 1;
  }
  return files;
}

/** What a path is to hold: a version from git, or nothing. */
export interface Replacement {
  raw: string;
  version?: Version;
}

/**
 * Writes `tree`, with these replacements, to the index file `index`. Returns what the working tree holds besides
 * `tree`, which is what git ignores and what was too large, with whole folders named once.
 */
export async function stageVariant(
  repo: Repository,
  index: string,
  tree: string,
  replacements: Replacement[],
): Promise<string[]> {
  const options = inSnapshotRepo(repo, { GIT_INDEX_FILE: index });
  await git(['read-tree', tree], options);
  const besides = await gitRawList(['ls-files', '-z', '--others', '--directory'], options);
  const none = { mode: '0', id: '0'.repeat(tree.length) };
  const input = rawInput(replacements.map(({ raw, version = none }) => `${version.mode} ${version.id}\t${raw}`));
  await git(['update-index', '--replace', '-z', '--index-info'], { ...options, input });
  return besides.map((raw) => fromRaw(raw).replace(/\/$/, ''));
}
