import { expect, test } from 'vitest';
import { readDiagnostics } from '../../src/toolchains/diagnostics/read.ts';

// A pattern that backtracked without bound would never get to the end.
test.each(['a', ' ', 'a.py:1', ':1', 'a#b: ', '\x1b]', '> a@', 'a b$ c\n', '(1,1', 'a.go:1:1: ', '> a@1 b\n'])(
  'an error is still found after 200 KB of %j',
  (part) => {
    const line = `${part.repeat(Math.ceil(999 / part.length))}\n`;
    for (const text of [part.repeat(200_000 / part.length), line.repeat(200)]) {
      const { found } = readDiagnostics(`${text}\n/r/last.ts(1,1): error TS2554: Too few arguments.\n`, '/r', '.');
      expect(found.map(({ file }) => file)).toContain('last.ts');
    }
  },
);
