// What changes the record of ignored files in the course of a run.
import { mkdirSync } from 'node:fs';
import { toRaw } from './git.ts';
import { ignoredByCopies, ignoredByTree, presentRules, rulesIn, scopesAmong } from './ignore-rules.ts';
import { type IgnoredRecord, identityOn, onRecord, readIgnored, writeIgnored } from './ignored-record.ts';
import { listIgnored } from './listing.ts';
import { lstatWithin } from './raw-paths.ts';
import type { Repository } from './repository.ts';
import { rawChanges } from './trees.ts';

function withPaths(repo: Repository, record: IgnoredRecord, paths: string[]): IgnoredRecord {
  const lstat = lstatWithin(repo.root);
  const identified = paths.map((path) => [path, identityOn(lstat, path)] as const);
  return { ...record, paths: [...new Map([...record.paths, ...identified])] };
}

/** Starts the record of a new run. `inherited`: raw paths that the run before it left withheld. */
export async function startRecord(repo: Repository, inherited: string[] = []): Promise<void> {
  mkdirSync(repo.privateDir, { recursive: true });
  const [rules, ignored] = await Promise.all([presentRules(repo), listIgnored(repo)]);
  writeIgnored(repo, withPaths(repo, { rules, paths: [], waived: [] }, [...ignored, ...inherited]));
}

/** Before a round: adds what git ignores by now, and ends the last round's waivers. */
export async function noteIgnored(repo: Repository): Promise<void> {
  const record = readIgnored(repo);
  if (!record) return startRecord(repo);
  writeIgnored(repo, withPaths(repo, { ...record, waived: [] }, await listIgnored(repo)));
}

/** These stay withheld when the rules that ignored them are no longer those of the last checkpoint. */
export function noteWithheld(repo: Repository, paths: string[]): void {
  const record = paths.length > 0 && readIgnored(repo);
  if (!record) return;
  const isKnown = onRecord(repo, record);
  const added = paths.map(toRaw).filter((path) => !isKnown(path));
  writeIgnored(repo, withPaths(repo, record, added));
}

/** Lets in the files with these very names. A folder counts only if it was ignored whole, so `src` lets in no `src/.env`. */
export async function admit(repo: Repository, names: string[]): Promise<void> {
  const record = readIgnored(repo);
  if (!record) return;
  const lstat = lstatWithin(repo.root);
  const paths = names.map(toRaw);
  const folders = paths.filter((path) => {
    const stats = lstat(path);
    return typeof stats === 'object' && stats.isDirectory();
  });
  const isKnown = onRecord(repo, record);
  const ruled = await ignoredByCopies(repo, record.rules, folders, folders);
  const whole = folders.filter((folder) => ruled.has(folder) || isKnown(`${folder}/`));
  writeIgnored(repo, { ...record, waived: [...paths, ...whole.map((folder) => `${folder}/`)] });
}

/**
 * Takes over the `.gitignore` files that the user changed between two trees, and tells whether there were any. What
 * only an agent's earlier change has exposed stays on record.
 */
export async function followUsersRules(repo: Repository, before: string, after: string): Promise<boolean> {
  const scopes = scopesAmong((await rawChanges(repo, before, after)).map(({ raw }) => raw));
  const record = scopes.length > 0 && readIgnored(repo);
  if (!record) return false;
  const read = rulesIn(repo.root);
  const rules = { ...record.rules, ...Object.fromEntries(scopes.map((scope) => [scope, read(scope) ?? ''])) };
  const affected = record.paths.map(([path]) => path).filter((path) => scopes.some((scope) => path.startsWith(scope)));
  const theirs = await ignoredByTree(repo, before, affected);
  const paths = record.paths.filter(([path]) => !theirs.has(path));
  writeIgnored(repo, withPaths(repo, { ...record, rules, paths }, await listIgnored(repo)));
  return true;
}
