import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { attempt } from './errors.ts';

/** Whether `path` is `folder` or below it. It compares the text, so both must be normalised already. */
export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

/** The same for paths as anyone may spell them: with `..`, a closing slash or, on Windows, another case. */
export function resolvesWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}

/** A path with its links followed, as far as it exists. */
export function realPart(path: string): string {
  const real = attempt(() => realpathSync.native(path));
  return real ?? (dirname(path) === path ? path : join(realPart(dirname(path)), basename(path)));
}

/** Text in which each mention of the folder `from`, or of a path in it, is moved to `to`. */
export function withRoot(text: string, from: string, to: string): string {
  const literal = from.replace(/[^\w/]/g, '\\$&');
  return text.replace(new RegExp(`(?<![\\w.-])${literal}(?![^\\s/\\\\:;,'"])`, 'g'), () => to);
}
