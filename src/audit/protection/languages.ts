import { TOOLCHAINS } from '../../toolchains/list.ts';
import type { Language } from '../../toolchains/settings/declarations.ts';
import { type Parts, WHOLE } from '../../toolchains/settings/parts.ts';
import { shellParts } from '../../toolchains/settings/shell-text.ts';

export const LANGUAGES = TOOLCHAINS.flatMap(({ settings }) => settings?.language ?? []);

const interpreterOf = (text: string) => /^#!.*/.exec(text)?.[0] ?? '';

export const languageOf = (text: string, path: string): Language | undefined =>
  LANGUAGES.find(({ files, interpreter }) => files.test(path) || interpreter.test(interpreterOf(text)));

export function isShell(text: string, path: string): boolean {
  const interpreter = interpreterOf(text);
  const seemsSo = interpreter ? /\b(ba|da|z|k)?sh\b/.test(interpreter) : /\.(ba|z)?sh$|(^|\/)[^./]+$/.test(path);
  return seemsSo && !languageOf(text, path);
}

/** All of a file but its layout and comments. */
export function wholeFile(text: string, path: string): Parts {
  if (isShell(text, path)) return shellParts(text, WHOLE);
  const rows = text.split('\n').map((row) => row.trim());
  const plain = languageOf(text, path)?.plain(text) ?? rows.filter((row) => row && !row.startsWith('#')).join('\n');
  return { [WHOLE]: interpreterOf(text) + plain };
}
