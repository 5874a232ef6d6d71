// What npm, pnpm, Yarn and Bun have installed.

import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { literally } from '../../system/text.ts';
import { firstIn, upwards } from '../place.ts';
import type { Installs, Package } from '../toolchain.ts';
import { scriptsOf } from './detect.ts';
import { unlocked } from './lock-files.ts';

/** Each package manager writes one of these at the end of an install. */
const RECORDS = ['.package-lock.json', '.modules.yaml', '.pnpm/lock.yaml', '.yarn-integrity', '.yarn-state.yml'];
const PACKAGE = /^(.*[/\\]node_modules)[/\\]((?:@[^/\\]+[/\\])?[^/\\]+)(.*)$/;
const GENERATOR = /^(postinstall|prepare|pretest)$|generate|codegen/;

const changedAt = (path: string): number => attempt(() => lstatSync(path).ctimeMs) ?? 0;

/** When an install last ended. A workspace has one record for all its packages. Bun keeps none, and is trusted. */
function installedAt(folder: string): number {
  const above = upwards({ dir: dirname(folder), top: '' });
  const times = above.flatMap((dir) => RECORDS.map((name) => changedAt(join(dir, 'node_modules', name))));
  const isBuns = above.some((dir) => firstIn(dir, 'bun.lock', 'bun.lockb'));
  return isBuns ? Number.POSITIVE_INFINITY : Math.max(...times);
}

export const installs: Installs = {
  /** An install writes a package whole, with its manifest, and then its own record. */
  sort(folder, files, since) {
    if (basename(folder) !== 'node_modules')
      return /[/\\]\.(yarn|pnp)\b/.test(folder) ? { edited: [], added: [] } : undefined;
    const ended = installedAt(folder);
    const [edited, added]: [string[], Package[]] = [[], []];
    for (const { path, isNew } of files) {
      const [, holder = '', name = '.', inner = ''] = PACKAGE.exec(path) ?? [];
      // Tools keep their own files under a dot: `.bin`, `.vite`, Prisma's client.
      if (name.startsWith('.') || /[/\\]\.\w[^/\\]*[/\\]/.test(inner)) continue;
      const home = join(holder, name);
      const isLink = inner === '' && attempt(() => lstatSync(path).isSymbolicLink());
      if (!isLink && (changedAt(join(home, 'package.json')) < since || changedAt(path) > ended)) edited.push(path);
      else if (isNew && holder === folder && (isLink || path === join(home, 'package.json'))) {
        const typed = name.replace('\\', '/');
        added.push({ name: typed, path: home, imported: `(from|import|require) *\\(? *['"]${literally(typed)}['"/]` });
      }
    }
    return { edited, added };
  },
  generators: (place) => scriptsOf(place, (name) => GENERATOR.test(name)),
  manifests: /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lock)$/,
  declares: (text, name) => new RegExp(`(^|["' ]|node_modules/)${literally(name)}(" *:|@)`, 'm').test(text),
  unlocked,
};
