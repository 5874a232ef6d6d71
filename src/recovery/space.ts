import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { bytesKeptBy, keptRefs } from '../git/checkpoints.ts';
import type { Project } from '../project/project.ts';
import { ifPresent } from '../system/files.ts';

/** The size of a file, or of all the files below a folder. No link is followed. */
export function bytesAt(path: string): number {
  const stats = ifPresent(() => lstatSync(path));
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return (ifPresent(() => readdirSync(path)) ?? []).reduce((sum, name) => sum + bytesAt(join(path, name)), 0);
}

/** What this worktree's runs take up in the git directory, files and objects together, and how many are unpruned. */
export async function spaceInUse({ repo, store }: Project): Promise<{ bytes: number; runs: number }> {
  const ids = store.folders();
  const refs = ids.length > 0 ? (await keptRefs(repo)).filter(({ run }) => ids.includes(run)) : [];
  return {
    bytes: bytesAt(repo.privateDir) + (await bytesKeptBy(repo, refs, [])),
    runs: store.ids().filter((id) => !store.isPruned(id)).length,
  };
}

/** "512 B", "3.4 MB" */
export function describeBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power > 0 ? 1 : 0)} ${['B', 'KB', 'MB', 'GB'][power]}`;
}
