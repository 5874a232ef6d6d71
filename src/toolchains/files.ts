import { TOOLCHAINS } from './list.ts';
import type { Files } from './toolchain.ts';

/** Whether some toolchain takes the file for one of this kind. */
export const isOfKind = (kind: keyof Files, path: string): boolean =>
  TOOLCHAINS.some(({ files }) => files?.[kind]?.test(path));
