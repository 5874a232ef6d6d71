import { expect, test } from 'vitest';
import { invocationsIn, redirectsToFile } from '../../src/system/shell-text/invocations.ts';
import { pipelinesIn } from '../../src/system/shell-text/pipelines.ts';
import { isInlineScript, lineOf, UNKNOWN } from '../../src/system/shell-text/words.ts';

const shown = (text, context = {}) =>
  invocationsIn(text, { platform: 'linux', ...context }).map(({ dir, words }) =>
    `${dir && `${dir}: `}${words.join(',')}`.replaceAll(UNKNOWN, '?'),
  );

test.each([
  ['a && b || c | d; e &', ['a', 'b', 'c', 'd', 'e']],
  [`grep 'a|b; c' "d && e"`, ['grep,a|b; c,d && e']],
  ['if a; then b; fi; for x in 1; do c; done; f() { d; }', ['a', 'b', 'c', 'd']],
  ['diff <(a) "$(b)" `c`', ['a', 'b', 'c', 'diff,?,?,?']],
  ['[[ $(a) = 1 ]]', ['a']],
  ["cat <<'E'\nrm x\nE", ['cat']],
  ['cat <<E\n$(a)\nE', ['a', 'cat']],
  ['a # b; c', ['a']],
  ['RUN="a -x"; $RUN "$RUN" $OTHER', ['RUN=a -x', 'a,-x,a -x,?']],
  ['cd web && a; (cd x; b); c; cd -; d', ['web: a', 'web/x: b', 'web: c', 'd']],
  ['cd "$DIR"; a; cd /usr; b', ['a', 'b']],
])('all that may run is found, and no text passes for a command: %s', (text, expected) => {
  expect(shown(text)).toEqual(expected);
});

test('a script finds its own folder', () => {
  const context = { root: '/r', script: 'ci/check.sh' };
  expect(shown('"$(dirname "$0")/lint.sh" $PWD', context).at(-1)).toBe('/r/ci/lint.sh,/r');
});

test.each(["ls 'a", 'if ls', `${'( '.repeat(9000)}ls`])('malformed text may run anything (%#)', (text) => {
  expect(shown(text)[0]).toBe('?');
});

test('a variable that doubles itself does not fill the memory', () => {
  expect(shown(`a=x;${'a=$a$a;'.repeat(40)} $a`).at(-1)).toMatch(/^\?+$/);
});

test.each([
  ['a > f', true],
  ['{ a; } >> f', true],
  ['x=$(a 2>log)', true],
  ['a &>f', true],
  ['a 2>&1 >/dev/null <f >&-', false],
  ["rg 'a > b'; [[ a > b ]]", false],
])('%s writes a file: %s', (text, expected) => expect(redirectsToFile(text)).toBe(expected));

test('only a shell takes text after -c', () => {
  expect(isInlineScript(['xargs', '/bin/sh', '-ec', 'a'], 3)).toBe(true);
  expect(isInlineScript(['grep', '-c', 'sh'], 2)).toBe(false);
});

test('a quoted phrase is not taken for words', () => expect(lineOf(['echo', 'npm test'])).toBe('echo _'));

test('a word that holds a NUL is never taken for a path', () => {
  expect(pipelinesIn(`cat 'a\0b'`, '/r').pipelines[0].stages[0].argv).toEqual(['cat', UNKNOWN]);
});
