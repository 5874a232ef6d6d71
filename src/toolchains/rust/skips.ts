import type { Skips } from '../settings/declarations.ts';

export const skips: Skips = {
  files: /\.rs$/,
  skip: [/#\[ignore\b[^\]]*\]\s*(#\[[^\]]*\]\s*)*(pub\s+)?(async\s+)?fn\s+(?<title>\w+)/],
};
