import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { firstIn } from '../place.ts';
import type { CopySupport } from '../toolchain.ts';

/** The autoloader, and the runners that load it. Through a link they would find the real tree's classes. */
const BOUND = /^(autoload.*\.php|composer|bin|phpunit|pestphp)$/;

export const copy: CopySupport = {
  share(path) {
    if (basename(path) !== 'vendor' || !firstIn(path, 'autoload.php')) return undefined;
    const parts = (bound: boolean) =>
      readdirSync(path).flatMap((name) => (BOUND.test(name) === bound ? join(path, name) : []));
    return { copied: parts(true), linked: parts(false) };
  },
};
