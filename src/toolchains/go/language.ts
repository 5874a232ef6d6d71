import { posix } from 'node:path';
import type { Language } from '../toolchain.ts';

export const language: Language = {
  files: /\.go$/,
  cases: /_test\.go$/,
  imports: /^package \w+|^import (?:\([^)]*\)|[\w. ]*"[^"]*")/gm,
  assertion: /\bt\.(Error|Fatal|Fail|\w*[eE]qual)|\brequire\.\w/,
  unitOf: posix.dirname,
};
