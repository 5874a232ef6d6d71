// What git has ignored during the latest run. Every snapshot reads this, so no change to the ignore rules lets it in.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../system/errors.ts';
import { ifPresent, stampOf, writeAtomic } from '../system/files.ts';
import { parseStored } from '../system/stored-json.ts';
import { ignoredByBase, ignoredByCopies, includedByName, type Rules, underOtherRules } from './ignore-rules.ts';
import { foldersAbove, type Lstat, lstatWithin } from './raw-paths.ts';
import type { Repository } from './repository.ts';

/** All paths are raw, and a folder's ends in `/`. */
export interface IgnoredRecord {
  /** The rules that the run began with, or that the user has written since. */
  rules: Rules;
  /** What was ignored when the run or a round began, or withheld at an audit, each with its identity on disk. */
  paths: [path: string, identity: string | null][];
  /** What the waivers of the latest audit let in. */
  waived: string[];
}

const fileOf = (repo: Repository): string => join(repo.privateDir, 'ignored.json');
const textOf = (repo: Repository): string | undefined => ifPresent(() => readFileSync(fileOf(repo), 'utf8'));

export const recordStamp = (repo: Repository): string => stampOf(fileOf(repo));

/** Damage is an error here: to go on without the record would let private files into a snapshot. */
export function readIgnored(repo: Repository): IgnoredRecord | undefined {
  const text = textOf(repo);
  const record = parseStored<IgnoredRecord>(text, ({ paths }) => Array.isArray(paths));
  if (text === undefined || record) return record;
  throw new InputError(`${fileOf(repo)} is damaged. See that git ignores your private files, and then remove it.`);
}

export function writeIgnored(repo: Repository, record: IgnoredRecord): void {
  const text = JSON.stringify(record);
  if (text !== textOf(repo)) writeAtomic(fileOf(repo), text, { flush: true });
}

/** It stays the same when the file or folder is moved. The time tells it from a later one with the same inode. */
export function identityOn(lstat: Lstat, path: string): string | null {
  const stats = lstat(path.replace(/\/$/, ''));
  return typeof stats === 'object' ? `${stats.ino}:${stats.birthtimeMs || stats.mtimeMs}` : null;
}

const withFolders = (path: string): string[] => [path, ...foldersAbove(path).map((folder) => `${folder}/`)];

/** Tells whether a path is one of these, or lies in one. */
export function among(paths: string[]): (path: string) => boolean {
  const known = new Set(paths);
  return (path) => withFolders(path).some((each) => known.has(each));
}

/** Tells whether a path is on record or lies in a folder that is, also after a move. */
export function onRecord(repo: Repository, { paths }: IgnoredRecord): (path: string) => boolean {
  const isNamed = among(paths.map(([path]) => path));
  const identities = new Set(paths.flatMap(([, identity]) => identity ?? []));
  const lstat = lstatWithin(repo.root);
  const isMoved = (path: string) => identities.has(identityOn(lstat, path) ?? '');
  return (path) => isNamed(path) || (identities.size > 0 && withFolders(path).some(isMoved));
}

/** Of raw paths that git does not ignore now: those on record, and those that only the recorded rules ignore. */
async function sortOut(repo: Repository, record: IgnoredRecord, paths: string[], submodules: string[]) {
  const recorded = new Set(paths.filter(onRecord(repo, record)));
  const inSubmodule = among(submodules);
  const others = paths.filter((path) => !recorded.has(path) && !inSubmodule(path));
  const doubtful = underOtherRules(repo, (scope) => record.rules[scope] ?? '', others);
  return { recorded, ruled: await ignoredByCopies(repo, record.rules, doubtful) };
}

/** The raw paths that git has ignored during the run, or would have by the recorded rules. */
export async function onceIgnored(repo: Repository, paths: string[], submodules: string[]): Promise<string[]> {
  const record = readIgnored(repo);
  if (!record) return [];
  const { recorded, ruled } = await sortOut(repo, record, paths, submodules);
  return [...recorded, ...ruled];
}

/** The raw paths, of new files that git would add, that a snapshot on `base` leaves out. With a base it holds the lock. */
export async function withheldAmong(
  repo: Repository,
  base: string | null,
  paths: string[],
  submodules: string[] = [],
): Promise<Set<string>> {
  const record = paths.length > 0 ? readIgnored(repo) : undefined;
  const byBase = base === null ? new Set<string>() : await ignoredByBase(repo, base, paths);
  if (!record) return byBase;
  const { recorded, ruled } = await sortOut(repo, record, paths, submodules);
  const byRules = new Set([...byBase, ...ruled]);
  // Such a file was not there to be ignored when the round began.
  for (const path of await includedByName(repo, [...byRules])) byRules.delete(path);
  const isWaived = among(record.waived);
  return new Set([...recorded, ...byRules].filter((path) => !isWaived(path)));
}
