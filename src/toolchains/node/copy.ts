import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isWithin } from '../../system/paths.ts';
import { filesIn } from '../place.ts';
import type { CopySupport, Shared } from '../toolchain.ts';

const CACHE = /^\.(git|cache|tmp|nyc_output|vite(st|-temp)?)$/;
const PNP = /^\.pnp\.(cjs|data\.json)$/;

/** One by one, so that a workspace's own packages can lead to the copy's, and the caches among them are left out. */
function packagesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('@') && entry.isDirectory()) return packagesIn(path);
    return CACHE.test(entry.name) ? [] : [path];
  });
}

/** Where package managers keep the packages themselves. */
const STORE = /^\.(pnpm|store|bun|deno|ignored|prisma)$/;

/** Tools write in their other dot files, and through a link a program in `.bin` would be the real tree's. */
function installed(paths: string[]): Shared {
  const isCopied = (path: string) => /^\.|^install-state\.gz$/.test(basename(path)) && !STORE.test(basename(path));
  return { linked: paths.filter((path) => !isCopied(path)), copied: paths.filter(isCopied) };
}

/** A package with peers has a virtual folder, below which a number stands for that many times `../`. */
const LOCATION = /(?<="packageLocation": ?")(?:([^"]*?)\/__virtual__\/([^/"]+)\/(\d+)\/)?([^"]*)/g;

/** Plug'n'Play's table of packages in the folder `from`, as it has to be in `to`. It may stand in a quoted string. */
function movedTable(text: string, from: string, to: string, stays: (path: string) => boolean): string {
  const wayFrom = (base: string, target: string) =>
    `${relative(resolve(to, base), target).replaceAll(sep, '/').replaceAll("'", '\\u0027')}/`;
  return text.replace(LOCATION, (location, base = '.', virtual = '', depth = 0, rest = '') => {
    const target = resolve(from, base, '../'.repeat(Number(depth)), rest.replaceAll("\\'", "'"));
    if (!stays(target)) return location;
    const way = wayFrom(base, target);
    const up = /^(\.\.\/)*/.exec(way)?.[0] ?? '';
    if (virtual) return `${base}/__virtual__/${virtual}/${up.length / 3}/${way.slice(up.length)}`;
    return up ? way : `./${way}`;
  });
}

export const copy: CopySupport = {
  share(path) {
    const [name, parent] = [basename(path), basename(dirname(path))];
    if (name === 'node_modules') return installed(packagesIn(path));
    if (name === '.yarn') return installed(readdirSync(path).map((entry) => join(path, entry)));
    if (name === 'bower_components' || parent === '.yarn') return installed([path]);
    if (PNP.test(name)) return { copied: [path] };
    const isCache =
      /^\.(nyc_output|vite(st|-temp)?|turbo|nx)$/.test(name) || (parent === '.nx' && name !== 'installation');
    return isCache ? {} : undefined;
  },
  relocated(path, placeOf, linked) {
    // With zero-installs the table is committed, and only the unpacked packages are not.
    const folder = linked && path.endsWith(join('.yarn', 'unplugged')) ? dirname(dirname(path)) : dirname(path);
    if (folder === dirname(path) && !PNP.test(basename(path))) return {};
    const stays = (target: string) =>
      placeOf(target) === target ||
      (linked && ['cache', 'unplugged'].some((name) => isWithin(join(folder, '.yarn', name), target)));
    const tables = filesIn(folder).flatMap((name) => (PNP.test(name) ? join(folder, name) : []));
    return Object.fromEntries(
      tables.map((file) => [placeOf(file), movedTable(readFileSync(file, 'utf8'), folder, placeOf(folder), stays)]),
    );
  },
  // pnpm's programs are scripts that set NODE_PATH, and it installs afresh if its own records name another folder.
  bound(path) {
    if (basename(path) !== 'node_modules') return [];
    const records = filesIn(path).filter((name) => name.startsWith('.'));
    return [...records, ...filesIn(join(path, '.bin')).map((name) => join('.bin', name))].map((name) =>
      join(path, name),
    );
  },
  // pnpm would reinstall the project into the shared dependencies, pointing them at the copy.
  env: () => ({ npm_config_verify_deps_before_run: 'false', pnpm_config_verify_deps_before_run: 'false' }),
};
