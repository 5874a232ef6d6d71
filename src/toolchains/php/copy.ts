import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { firstIn } from '../place.ts';
import type { ScratchCopy } from '../toolchain.ts';

/** The autoloader, and the runners that load it. Through a link they would find the real tree's classes. */
const BOUND = /^(autoload.*\.php|composer|bin|phpunit|pestphp)$/;

function partsOf(path: string, bound: boolean): string[] | undefined {
  if (basename(path) !== 'vendor' || !firstIn(path, 'autoload.php')) return undefined;
  return readdirSync(path).flatMap((name) => (BOUND.test(name) === bound ? join(path, name) : []));
}

export const copy: ScratchCopy = { links: (path) => partsOf(path, false), copies: (path) => partsOf(path, true) ?? [] };
