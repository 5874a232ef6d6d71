// What the toolchains know, taken together.

import type { Checker, Diagnostic } from './diagnostics/format.ts';
import { TOOLCHAINS } from './list.ts';
import type { Files, Language, Programs, Toolchain, Wording } from './toolchain.ts';

/** Whether some toolchain takes the file for one of this kind. */
export const isOfKind = (kind: keyof Files, path: string): boolean =>
  TOOLCHAINS.some(({ files }) => files?.[kind]?.test(path));

export const languageOf = (path: string): Language | undefined =>
  TOOLCHAINS.find(({ language }) => language?.files.test(path))?.language;

/** The toolchain that can parse the file. */
export const parserOf = (path: string): Toolchain | undefined =>
  TOOLCHAINS.find(({ syntax }) => syntax?.files.test(path));

export const programsOf = (kind: keyof Programs): string[] =>
  TOOLCHAINS.flatMap(({ programs }) => programs?.[kind] ?? []);

export const wordingOf = (kind: keyof Wording): RegExp[] => TOOLCHAINS.flatMap(({ wording }) => wording?.[kind] ?? []);

export const CHECKERS: Checker[] = TOOLCHAINS.flatMap(({ checkers = [] }) => checkers);

export const checkerOf = ({ tool }: Diagnostic) => CHECKERS.find(({ name }) => name === tool);

/** Whether a change to another file can cause it, or fix it. Of a tool that nobody knows, that has to be assumed. */
export const crossesFiles = (one: Diagnostic): boolean =>
  one.tool === 'other' || (checkerOf(one)?.crossesFiles?.(one.message) ?? false);
