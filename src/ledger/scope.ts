// A fingerprint of all that a search can see, taken only when that is little enough to take in a few milliseconds.
import { createHash } from 'node:crypto';
import { opendirSync, type Stats } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { attempt } from '../system/errors.ts';
import { Recent } from '../system/recent.ts';
import { readSmallFile, realPath, sameStamp, statOf } from './disk.ts';
import type { Root } from './searches.ts';

const MAX_ENTRIES = 150;
const MAX_BYTES = 1024 * 1024;
const IGNORE_FILES = ['.gitignore', '.ignore', '.rgignore', '.git/info/exclude', '.git/HEAD'];

/** Folders that have been given up on. They are not walked again, since few shrink. */
const unwalkable = new Recent<string, true>(100);

export interface Scope {
  digest: string;
  stamps: [path: string, stats: Stats | undefined][];
}

/** The files outside a folder that decide what ripgrep skips in it. */
function ignoreRules(folder: string, commonDir: string): string[] {
  const settings = process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
  const configs = [join(homedir(), '.gitconfig'), join(settings, 'git/config')];
  const rules = [...configs, join(settings, 'git/ignore'), join(commonDir, 'info/exclude')];
  for (const config of configs) {
    const text = readSmallFile(realPath(config) ?? config, MAX_BYTES)?.bytes.toString() ?? '';
    const named = /^\s*excludesfile\s*=\s*"?([^"\n]*[^"\s])/im.exec(text)?.[1];
    if (named) rules.push(named.replace(/^~/, homedir));
  }
  for (let at = folder, below = ''; at !== below; below = at, at = dirname(at)) {
    rules.push(...IGNORE_FILES.map((name) => join(at, name)));
  }
  return rules;
}

/** Adds all that is in a folder to `found`. False if that is too much, or holds a link, a FIFO or the like. */
function walk(folder: string, hidden: boolean, found: Set<string>): boolean {
  // Read a few entries at a time, so that a huge folder is given up on unread.
  const listing = opendirSync(folder);
  try {
    for (let entry = listing.readSync(); entry; entry = listing.readSync()) {
      if (entry.name === '.git' && !hidden) continue;
      const path = join(folder, entry.name);
      if (found.add(path).size > MAX_ENTRIES) return false;
      if (entry.isDirectory() ? !walk(path, hidden, found) : !entry.isFile()) return false;
    }
    return true;
  } finally {
    listing.closeSync();
  }
}

export function scopeOf(roots: Root[], commonDir: string, mayRead: (path: string) => boolean): Scope | undefined {
  const found = new Set<string>();
  const rules = new Set<string>();
  const hash = createHash('sha256');
  for (const { path, ignores, hidden } of roots) {
    const real = realPath(path);
    if (!real || !mayRead(real) || found.size >= MAX_ENTRIES) return undefined;
    hash.update(`${real}\0`);
    found.add(real);
    if (!statOf(real)?.isDirectory()) continue;
    const folder = `${hidden} ${real}`;
    const inside = new Set<string>();
    if (unwalkable.has(folder) || !attempt(() => walk(real, hidden, inside))) return void unwalkable.set(folder, true);
    for (const entry of inside) found.add(entry);
    if (found.size > MAX_ENTRIES) return undefined;
    if (ignores) for (const rule of ignoreRules(real, commonDir)) rules.add(rule);
  }
  const stamps: Scope['stamps'] = [...[...found].sort(), ...rules].map((path) => [path, statOf(path)]);
  if (stamps.reduce((sum, [, stats]) => sum + (stats?.isFile() ? stats.size : 0), 0) > MAX_BYTES) return undefined;
  for (const [path, stats] of stamps) {
    if (!stats) continue;
    const real = found.has(path) ? path : (realPath(path) ?? path);
    const content = stats.isDirectory() ? Buffer.alloc(0) : readSmallFile(real, MAX_BYTES)?.bytes;
    if (!content || !mayRead(real)) return undefined;
    hash.update(`${path}\0${stats.mode}\0${content.length}\0`).update(content);
  }
  return { digest: hash.digest('base64'), stamps };
}

/** Whether nothing has touched the scope since its fingerprint was taken. A folder's stamp covers new entries. */
export function isUntouched({ stamps }: Scope): boolean {
  return stamps.every(([path, stats]) => sameStamp(stats, statOf(path)));
}
