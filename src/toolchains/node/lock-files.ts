// Whether a lock file has what the manifests ask for, as `npm ci` and a frozen install of the others require.

import { posix } from 'node:path';
import picomatch from 'picomatch';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { parse as parseYaml } from 'yaml';
import { attempt } from '../../system/errors.ts';
import { child, folderOf, upwards } from '../../system/folders.ts';
import type { Table } from '../../system/table.ts';
import { tableOf } from '../../system/table.ts';
import { parseJsonc } from '../settings/jsonc.ts';
import type { Unlocked } from '../toolchain.ts';

const SECTIONS = ['dependencies', 'devDependencies', 'optionalDependencies'];

type Ranges = Map<string, string>;

/** `dir` is the manifest's folder from the lock file's, and `wanted` its dependencies. Gives those that are out of step. */
type Reader = (text: string) => (dir: string, wanted: Ranges) => string[];

export const rangesIn = (manifest: unknown): Ranges =>
  new Map(
    SECTIONS.flatMap((section) => Object.entries(tableOf(tableOf(manifest)[section]))).map(([name, range]) => [
      name,
      String(tableOf(range).specifier ?? range),
    ]),
  );

const namesIn = (wanted: Ranges, isLocked: (name: string, range: string) => boolean): string[] =>
  [...wanted].flatMap(([name, range]) => (isLocked(name, range) ? [] : name));

const npm: Reader = (text) => {
  const { packages, dependencies } = tableOf(JSON.parse(text));
  return (dir, wanted) =>
    namesIn(wanted, (name, range) => {
      const places = upwards(dir).map((folder) => tableOf(packages)[child(folder, `node_modules/${name}`)]);
      const entry = packages ? places.find(Boolean) : tableOf(dependencies)[name];
      const { version } = tableOf(entry);
      const isAsLocked = rangesIn(tableOf(packages)[dir]).get(name) === range;
      const isOutOfRange =
        typeof version === 'string' && range !== '*' && validRange(range) && !satisfies(version, range);
      return Boolean(entry) && (isAsLocked || !isOutOfRange);
    });
};

/** pnpm and Bun note each manifest's ranges, and refuse any difference. An override changes what is noted. */
function asNoted(noted: Ranges, wanted: Ranges, hasOverrides: boolean): string[] {
  return namesIn(wanted, (name, range) => (hasOverrides ? noted.has(name) : noted.get(name) === range));
}

const pnpm: Reader = (text) => {
  // The last document is the project's, and its list of packages can be megabytes long.
  const [head = ''] = (text.split(/^---$/m).at(-1) as string).split(/^packages:/m);
  const lock = tableOf(parseYaml(head));
  return (dir, wanted) => {
    const importer = tableOf(lock.importers ? tableOf(lock.importers)[dir || '.'] : lock);
    const noted = rangesIn(importer.specifiers ? { dependencies: importer.specifiers } : importer);
    return asNoted(noted, wanted, Boolean(lock.overrides));
  };
};

const bun: Reader = (text) => {
  const lock = tableOf(parseJsonc(text));
  return (dir, wanted) => asNoted(rangesIn(tableOf(lock.workspaces)[dir]), wanted, Boolean(lock.overrides));
};

const yarn: Reader = (text) => {
  const keys = [...text.matchAll(/^([^\s#].*):$/gm)].flatMap(([, key = '']) => key.replaceAll('"', '').split(', '));
  const isNamed = (name: string) => keys.some((key) => key.startsWith(`${name}@`));
  return (_dir, wanted) =>
    namesIn(wanted, (name, range) =>
      validRange(range) ? keys.includes(`${name}@${range}`) || keys.includes(`${name}@npm:${range}`) : isNamed(name),
    );
};

const LOCKS: Record<string, { read: Reader; command: string }> = {
  'package-lock.json': { read: npm, command: 'npm install' },
  'npm-shrinkwrap.json': { read: npm, command: 'npm install' },
  'pnpm-lock.yaml': { read: pnpm, command: 'pnpm install' },
  'yarn.lock': { read: yarn, command: 'yarn install' },
  'bun.lock': { read: bun, command: 'bun install' },
};

export const LOCK_NAMES = Object.keys(LOCKS);

/** The manifests that a lock file in `top` serves, each with its folder from there. */
function membersOf(top: string, texts: Map<string, string>): { dir: string; path: string; manifest: Table }[] {
  const manifestAt = (path: string) => tableOf(attempt(() => JSON.parse(texts.get(path) ?? '')));
  const { workspaces } = manifestAt(child(top, 'package.json'));
  const { packages } = tableOf(attempt(() => parseYaml(texts.get(child(top, 'pnpm-workspace.yaml')) ?? '')));
  const globs = [packages, tableOf(workspaces).packages, workspaces].find(Array.isArray)?.map(String) ?? [];
  const matches = (sign: boolean, dir: string) =>
    globs.some(
      (glob) => glob.startsWith('!') === sign && picomatch.isMatch(dir, glob.replace(/^!?(\.\/)?|\/$/g, '') || '.'),
    );
  return [...texts.keys()].flatMap((path) => {
    const dir = posix.relative(`/${top}`, `/${folderOf(path)}`);
    const isMember = dir === '' || (matches(false, dir) && !matches(true, dir));
    return posix.basename(path) === 'package.json' && isMember ? { dir, path, manifest: manifestAt(path) } : [];
  });
}

export function unlocked(texts: Map<string, string>): Unlocked[] {
  const locks = [...texts.keys()].filter((path) => Object.hasOwn(LOCKS, posix.basename(path)));
  const found = locks.map((lock) => {
    const { read, command } = LOCKS[posix.basename(lock)] as (typeof LOCKS)[string];
    const lacks = attempt(() => read(texts.get(lock) as string));
    const members = membersOf(folderOf(lock), texts);
    // Yarn 1 notes no package of the workspace's own, and a resolution replaces what Yarn notes.
    const exempt = members.flatMap(({ manifest }) => [manifest.name, ...Object.keys(tableOf(manifest.resolutions))]);
    const missing = members.flatMap(({ dir, path, manifest }) =>
      (lacks?.(dir, rangesIn(manifest)) ?? [])
        .filter((name) => read !== yarn || !exempt.includes(name))
        .map((name) => ({ name, manifest: path, lock, command })),
    );
    return { top: folderOf(lock), missing };
  });
  // Of two lock files side by side, one is left over from another package manager.
  const isOutOfStep = (top: string) => found.every((each) => each.top !== top || each.missing.length > 0);
  return found.flatMap(({ top, missing }) => (isOutOfStep(top) ? missing : []));
}
