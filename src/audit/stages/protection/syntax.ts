import { TOOLCHAINS } from '../../../toolchains/list.ts';
import type { Syntax } from '../../../toolchains/settings/declarations.ts';
import { type Parts, WHOLE } from '../../../toolchains/settings/parts.ts';
import { shellParts } from '../../../toolchains/settings/shell-text.ts';

export const SYNTAXES = TOOLCHAINS.flatMap(({ settings }) => settings?.syntax ?? []);

const interpreterOf = (text: string) => /^#!.*/.exec(text)?.[0] ?? '';

export const syntaxOf = (text: string, path: string): Syntax | undefined =>
  SYNTAXES.find(({ files, interpreter }) => files.test(path) || interpreter.test(interpreterOf(text)));

export function isShell(text: string, path: string): boolean {
  const interpreter = interpreterOf(text);
  const seemsSo = interpreter ? /\b(ba|da|z|k)?sh\b/.test(interpreter) : /\.(ba|z)?sh$|(^|\/)[^./]+$/.test(path);
  return seemsSo && !syntaxOf(text, path);
}

/** All of a file but its layout and comments. */
export function wholeFile(text: string, path: string): Parts {
  if (isShell(text, path)) return shellParts(text, WHOLE);
  const rows = text.split('\n').map((row) => row.trim());
  const plain = syntaxOf(text, path)?.plain(text) ?? rows.filter((row) => row && !row.startsWith('#')).join('\n');
  return { [WHOLE]: interpreterOf(text) + plain };
}
