import { isAbsolute, relative, sep } from 'node:path';

/** Whether `path` is `folder` or below it. It compares the text, so both must be normalised already. */
export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

/** The same for paths as anyone may spell them: with `..`, a closing slash or, on Windows, another case. */
export function resolvesWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}
