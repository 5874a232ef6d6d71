import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';

/** The built page's files, by name, as `scripts/build.mjs` has packed them. */
export function readPage(dist: string): Record<string, string> {
  const packed = Buffer.from(readFileSync(join(dist, 'page.bundle'), 'utf8'), 'base64');
  return JSON.parse(brotliDecompressSync(packed).toString()).files;
}
