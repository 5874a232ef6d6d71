import type { Language } from '../toolchain.ts';

export const language: Language = {
  files: /\.py$/,
  cases: /(^|\/)test_[^/]*\.py$|_test\.py$/,
  imports: /^[ \t]*(?:from [\w.]+ import (?:\([^)]*\)|[\w ,*]+)|import [\w., ]+)/gm,
  importOf: (stem) => `^ *(from|import) .*${stem}`,
  assertion: /\braises\(|\bt\.\w*[eE]qual/,
  testsInSource: />>> /,
};
