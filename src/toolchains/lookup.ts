// What the toolchains know, taken together.
import { TOOLCHAINS } from './list.ts';
import type { Files, Language, Programs, Wording } from './toolchain.ts';

/** Whether some toolchain takes the file for one of this kind. */
export const isOfKind = (kind: keyof Files, path: string): boolean =>
  TOOLCHAINS.some(({ files }) => files?.[kind]?.test(path));

export const languageOf = (path: string): Language | undefined =>
  TOOLCHAINS.find(({ language }) => language?.files.test(path))?.language;

export const programsOf = (kind: keyof Programs): string[] =>
  TOOLCHAINS.flatMap(({ programs }) => programs?.[kind] ?? []);

export const wordingOf = (kind: keyof Wording): RegExp[] => TOOLCHAINS.flatMap(({ wording }) => wording?.[kind] ?? []);
