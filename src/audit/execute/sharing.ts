import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { resolvesWithin } from '../../system/paths.ts';

/** How a scratch copy gets the files that git ignores. Each pair is a source and a destination. */
export interface Sharing {
  links: [string, string][];
  copies: [string, string][];
}

const DEPENDENCIES = /^(vendor|deps|Pods|bower_components|\.yarn|\.tox|\.nox|\.pixi)$/;
const DISPOSABLE = /^(\.lh-state|\.git|__pycache__|coverage|\.nyc_output|\.cache|\.vite(st|-temp)?|\.tmp)$/;
const OUTPUT = /^(dist|build|out|target|obj|bin|\.next)$/;
/** Signs of a build that is bound to its own tree. In a copy, CMake's would still build and test the original. */
const BOUND = ['CACHEDIR.TAG', 'CMakeCache.txt'];
const ROOM = { entries: 5000, bytes: 200 * 1024 * 1024 };

/**
 * Dependencies are linked. Whatever a test run may write, such as compiled output, is copied, since through a link
 * the earlier tests would end up in the user's own build.
 */
export function planSharing(root: string, copy: string, ignored: string[]): Sharing {
  const sharing: Sharing = { links: [], copies: [] };
  const inCopy = (path: string) => join(copy, relative(root, path));
  let room = ROOM;

  // A workspace's link to one of its own packages must lead to the copy's.
  const link = (path: string) => {
    const target = lstatSync(path).isSymbolicLink() && resolve(dirname(path), readlinkSync(path));
    const within = target && resolvesWithin(root, target);
    sharing.links.push([within ? inCopy(target) : path, inCopy(path)]);
  };
  const linkPackages = (folder: string) => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.name.startsWith('@') && entry.isDirectory()) linkPackages(join(folder, entry.name));
      else if (entry.name === 'coverage' || !DISPOSABLE.test(entry.name)) link(join(folder, entry.name));
    }
  };
  // Composer's autoloader finds the project's classes from its own real path, and a package's program finds the autoloader so.
  const sharePhp = (folder: string) => {
    for (const name of readdirSync(folder)) {
      const path = join(folder, name);
      if (/^(autoload.*\.php|composer|bin|phpunit|pestphp)$/.test(name)) sharing.copies.push([path, inCopy(path)]);
      else link(path);
    }
  };
  const fits = (path: string, left: typeof ROOM): boolean => {
    const stats = lstatSync(path);
    left.bytes -= stats.size;
    if (--left.entries < 0 || left.bytes < 0) return false;
    return !stats.isDirectory() || readdirSync(path).every((name) => fits(join(path, name), left));
  };
  const share = (path: string) => {
    const name = basename(path);
    const left = { ...room };
    if (name === 'vendor' && !lstatSync(path).isSymbolicLink() && existsSync(join(path, 'autoload.php')))
      sharePhp(path);
    else if (lstatSync(path).isSymbolicLink() || DEPENDENCIES.test(name) || existsSync(join(path, 'pyvenv.cfg')))
      link(path);
    else if (name === 'node_modules') linkPackages(path);
    else if (DISPOSABLE.test(name) || name === 'target' || BOUND.some((sign) => existsSync(join(path, sign)))) return;
    else if (fits(path, left)) {
      sharing.copies.push([path, inCopy(path)]);
      room = left;
    } else if (!OUTPUT.test(name)) link(path);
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
