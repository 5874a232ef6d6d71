import { expect, test } from 'vitest';
import { applyToCommitted } from '../../src/pull-request/hidden-files.ts';

const text = (words) => words?.replaceAll(' ', '\n');

test.each([
  ['after a local line', 'a pw ', 'a secret ', 'a secret b ', 'a pw b '],
  ['before a local line', 'a pw ', 'a secret ', 'x y secret ', 'x y pw '],
  ['after an added local line', 'a', 'a secret ', 'a secret b ', 'a b '],
  ['where the user removed a line', 'a b c ', 'a c ', 'a x c ', 'a b x c '],
  ['to a local line', 'a pw ', 'a secret ', 'a SECRET ', undefined],
  ['between local lines', 'a pw ', 'a one two ', 'a one x two ', undefined],
  ['that repeats a local line', 'pw a ', 'secret a ', 'secret a #secret ', undefined],
  ['to a binary file', '\0 pw ', '\0 secret ', '\0 secret b ', undefined],
])('a change %s', (_name, committed, local, changed, expected) => {
  expect(applyToCommitted(text(committed), text(local), text(changed))).toBe(text(expected));
});
