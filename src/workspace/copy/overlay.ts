import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isWithin, resolvesWithin } from '../../system/paths.ts';
import { anyOf } from '../../system/text.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import type { Shared } from '../../toolchains/toolchain.ts';

/**
 * The kinds of ignored files that can be laid over a tree. `outputs` are the folders that a build may have written, and
 * `local-files` all the rest but caches, such as `.env`.
 */
export type Overlay = 'dependencies' | 'local-files' | 'outputs';

/** How a scratch copy gets the files that git ignores. Each pair is a source and a destination. */
export interface OverlayPlan {
  links: [string, string][];
  copies: [string, string][];
  /** Texts by destination. */
  writes: Record<string, string>;
  /** The folders of installed packages that links lead into. */
  installed: string[];
}

const DEPENDENCIES = /^(vendor|deps|Pods)$/;
const DISPOSABLE = /^(\.lh-state|\.git|coverage|\.cache|\.tmp)$/;
const OUTPUT = /^(dist|build|out|obj|bin|\.next)$/;
/** Under the other names a folder may be anything, but a build may well write there. */
export const BUILT = anyOf(OUTPUT, /^(lib|es|esm|cjs|\.output)$/);
export const ROOM = { entries: 5000, bytes: 200 * 1024 * 1024 };
const ROOM_FOR_BUILT = { entries: 50_000, bytes: 500 * 1024 * 1024 };

/** What the copy gets of dependencies and caches. Undefined for anything else. */
export function sharedOf(path: string): Shared | undefined {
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

/** The files that have to change for the ignored `path` to work in a copy of `root`, with their texts by destination. */
export function relocated(path: string, root: string, copy: string, linked: boolean): Record<string, string> {
  const placeOf = (other: string) => (isWithin(root, other) ? join(copy, relative(root, other)) : other);
  return Object.assign({}, ...TOOLCHAINS.map((toolchain) => toolchain.copy?.relocated?.(path, placeOf, linked)));
}

/**
 * Dependencies are linked. Whatever a test run may write, such as compiled output, is copied, since through a link
 * the earlier tests would end up in the user's own build.
 */
export function planOverlay(root: string, copy: string, ignored: string[], overlay: Overlay[]): OverlayPlan {
  const plan: OverlayPlan = { links: [], copies: [], writes: {}, installed: [] };
  const inCopy = (path: string) => join(copy, relative(root, path));
  const [room, roomForBuilt] = [{ ...ROOM }, { ...ROOM_FOR_BUILT }];

  // A monorepo's link to one of its own packages must lead to the copy's.
  const link = (path: string) => {
    const target = lstatSync(path).isSymbolicLink() && resolve(dirname(path), readlinkSync(path));
    const within = target && resolvesWithin(root, target);
    plan.links.push([within ? inCopy(target) : path, inCopy(path)]);
  };
  const addDependencies = (path: string, { linked = [], copied = [], isRebuilt }: Shared) => {
    Object.assign(plan.writes, relocated(path, root, copy, true));
    linked.forEach(link);
    for (const part of copied) plan.copies.push([part, inCopy(part)]);
    if (linked.length > 0 && !isRebuilt && lstatSync(path).isDirectory()) plan.installed.push(path);
  };
  const addOther = (path: string) => {
    const isBuilt = BUILT.test(basename(path));
    const isWanted = overlay.includes(lstatSync(path).isDirectory() ? 'outputs' : 'local-files');
    if (isBuilt && !isWanted) return;
    if (takeRoom(path, isBuilt ? roomForBuilt : room)) {
      if (isWanted) plan.copies.push([path, inCopy(path)]);
    } else if (!isBuilt && overlay.includes('local-files')) link(path);
  };
  for (const path of ignored.map((name) => join(root, name))) {
    try {
      const shared = sharedOf(path);
      if (!shared) addOther(path);
      else if (overlay.includes('dependencies')) addDependencies(path, shared);
    } catch {
      // Such as a database's folder that only its owner can read. Tests that need it cannot run in the copy.
    }
  }
  return plan;
}
