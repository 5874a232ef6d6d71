// What is known of the files that no snapshot holds: which of them the run began with, and what agents have done to them.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../../git/repository.ts';
import { ifPresent, writeAtomic } from '../../system/files.ts';
import { readStored } from '../../system/stored-json.ts';
import type { AddedPackage } from './dependencies.ts';
import type { Kind, Outside } from './listing.ts';
import type { Saved } from './saved.ts';
import { fileOfSaved, savedFolder } from './saved.ts';

/** An agent's change to one of the user's own files. */
export interface Overwrite {
  path: string;
  before: Saved;
  after: Saved;
  round: number;
}

/** All paths are from the root. */
export interface Inventory {
  run: string;
  /** When the files were last looked at, in milliseconds since the epoch. */
  at: number;
  /** What is the user's, or a package manager's. All else is an agent's or a command's. */
  own: Record<string, Kind>;
  /** The files and folders in which the project's own commands write. */
  generated: string[];
  /** The user's files that are saved, each as it was last seen. */
  saved: Record<string, Saved>;
  /** Oldest first. */
  overwrites: Overwrite[];
  /** What `overwrites` was before each rollback, by the commit in which that saved the tree. */
  rolledBack: Record<string, Overwrite[]>;
  /** Files of the dependencies that differ from what was installed. */
  edited: string[];
  /** The packages that agents have installed. */
  packages: AddedPackage[];
  /** The latest round in which an agent changed dependencies or outputs, and when that was seen. */
  changed: { round: number; at: number } | null;
}

const fileOf = ({ privateDir }: Repository): string => join(privateDir, 'inventory.json');

/** The latest run's, which may not be the one that is asked about. */
export const readInventory = (repo: Repository): Inventory | undefined =>
  readStored<Inventory>(fileOf(repo), ({ own, overwrites }) => Boolean(own) && Array.isArray(overwrites));

export function writeInventory(repo: Repository, inventory: Inventory): void {
  writeAtomic(fileOf(repo), JSON.stringify(inventory));
}

export function emptyInventory(run: string): Inventory {
  const changes = { overwrites: [], rolledBack: {}, edited: [], packages: [], changed: null };
  return { run, at: 0, own: {}, generated: [], saved: {}, ...changes };
}

/** The saved versions that nothing refers to any more. */
export function unusedVersions(repo: Repository): string[] {
  const { saved = {}, overwrites = [], rolledBack = {} } = readInventory(repo) ?? {};
  const changes = [...overwrites, ...Object.values(rolledBack).flat()].flatMap(({ before, after }) => [before, after]);
  const used = new Set([...Object.values(saved), ...changes].map((version) => version && fileOfSaved(repo, version)));
  const all = (ifPresent(() => readdirSync(savedFolder(repo))) ?? []).map((name) => join(savedFolder(repo), name));
  return all.filter((path) => !used.has(path));
}

/** For where no agent has been at work. */
export const allUsers = (run: string, outside: Map<string, Outside>): Inventory => ({
  ...emptyInventory(run),
  own: Object.fromEntries([...outside].map(([path, { kind }]) => [path, kind])),
});
