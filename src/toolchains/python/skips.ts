import type { Skips } from '../settings/declarations.ts';

export const skips: Skips = {
  files: /\.py$/,
  skip: [
    /^[ \t]*@[\w.]*\b(skip|xfail|expectedFailure)\b[\s\S]*?^[ \t]*(async )?(def|class) (?<title>\w+)/,
    /\bdef (?<title>\w+)(?:(?!\bdef )[\s\S])*?^[ \t]*(pytest\.(skip|xfail)|self\.skipTest)\b/,
  ],
};
