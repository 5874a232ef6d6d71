import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { resolvesWithin } from '../../system/paths.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import type { Shared } from '../../toolchains/toolchain.ts';

/** How a scratch copy gets the files that git ignores. Each pair is a source and a destination. */
export interface Sharing {
  links: [string, string][];
  copies: [string, string][];
}

const DEPENDENCIES = /^(vendor|deps|Pods)$/;
const DISPOSABLE = /^(\.lh-state|\.git|coverage|\.cache|\.tmp)$/;
const OUTPUT = /^(dist|build|out|obj|bin|\.next)$/;
export const ROOM = { entries: 5000, bytes: 200 * 1024 * 1024 };

/** What the copy gets of dependencies and caches. Undefined for anything else. */
function sharedOf(path: string): Shared | undefined {
  if (lstatSync(path).isSymbolicLink()) return { linked: [path] };
  const known = TOOLCHAINS.map(({ copy }) => copy?.share?.(path)).find(Boolean);
  if (known) return known;
  if (DEPENDENCIES.test(basename(path))) return { linked: [path] };
  return DISPOSABLE.test(basename(path)) || existsSync(join(path, 'CACHEDIR.TAG')) ? {} : undefined;
}

export function kindOfIgnored(path: string): 'dependencies' | 'disposable' | 'output' | 'other' {
  const shared = sharedOf(path);
  if (shared) return shared.linked || shared.copied ? 'dependencies' : 'disposable';
  return OUTPUT.test(basename(path)) ? 'output' : 'other';
}

function fits(path: string, left: typeof ROOM): boolean {
  const stats = lstatSync(path);
  left.bytes -= stats.size;
  if (--left.entries < 0 || left.bytes < 0) return false;
  return !stats.isDirectory() || readdirSync(path).every((name) => fits(join(path, name), left));
}

/** Takes what a copy of `path` needs out of `room`, unless that is too little. */
export function takeRoom(path: string, room: typeof ROOM): boolean {
  const left = { ...room };
  return fits(path, left) && Boolean(Object.assign(room, left));
}

/**
 * Dependencies are linked. Whatever a test run may write, such as compiled output, is copied, since through a link
 * the earlier tests would end up in the user's own build.
 */
export function planSharing(root: string, copy: string, ignored: string[]): Sharing {
  const sharing: Sharing = { links: [], copies: [] };
  const inCopy = (path: string) => join(copy, relative(root, path));
  const room = { ...ROOM };

  // A workspace's link to one of its own packages must lead to the copy's.
  const link = (path: string) => {
    const target = lstatSync(path).isSymbolicLink() && resolve(dirname(path), readlinkSync(path));
    const within = target && resolvesWithin(root, target);
    sharing.links.push([within ? inCopy(target) : path, inCopy(path)]);
  };
  const share = (path: string) => {
    const shared = sharedOf(path);
    if (shared) {
      shared.linked?.forEach(link);
      for (const part of shared.copied ?? []) sharing.copies.push([part, inCopy(part)]);
    } else if (takeRoom(path, room)) sharing.copies.push([path, inCopy(path)]);
    else if (!OUTPUT.test(basename(path))) link(path);
  };
  for (const path of ignored) {
    try {
      share(join(root, path));
    } catch {
      // Such as a database's folder that only its owner can read. Tests that need it make the replay inconclusive.
    }
  }
  return sharing;
}
