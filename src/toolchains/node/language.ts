import type { Language } from '../toolchain.ts';

export const language: Language = {
  files: /\.[cm]?[jt]sx?$/,
  cases: /\.(test|spec)\.[cm]?[jt]sx?$/,
  imports:
    /^import\s[\w$*{},\s]*['"][^'"\n]+['"];?|^(?:const|let|var) [\w$:{},\s]+= require\(['"][^'"\n]+['"]\)[\w$.]*;?/gm,
  assertion: /\bt\.(is|not|true|false|ok|throws|\w*[eE]qual)/,
  testsInSource: /import\.meta\.vitest/,
};
