import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inBatches, withFiles } from '../../src/workspace/run/file-arguments.ts';
import { scratch } from '../support/scratch.ts';

const NAMES = [
  'a b.js',
  `it's "x".js`,
  '$(touch pwned).js',
  '`touch pwned`',
  'a;touch pwned',
  '*',
  'new\nline',
  '$&{files}',
  'é.js',
];
const operand = (name) => (/^[\p{L}\p{N}_.]/u.test(name) ? name : `./${name}`);

const inSh = test.skipIf(process.platform === 'win32');

function run(command, names) {
  const cwd = scratch();
  const output = execFileSync('sh', ['-c', withFiles(command, names).run], { cwd, encoding: 'utf8' });
  expect(readdirSync(cwd)).toEqual([]);
  return output.split('\0').slice(0, -1);
}

inSh.each([
  "printf '%s\\0' {files}",
  `printf '%s\\0' "{files}"`,
  "printf '%s\\0' '{files}'",
  `sh -c "printf '%s\\\\0' {files}"`,
  `env A=1 bash -ec 'printf "%s\\0" "{files}"'`,
  `for f in {files}; do printf '%s\\0' "$f"; done`,
  "true {files} && (printf '%s\\0' {files}) | cat",
])('each name is one argument, and never shell text, in: %s', (command) => {
  expect(run(command, NAMES)).toEqual(NAMES.map(operand));
});

inSh('a name is never taken for an option', () => {
  expect(run("printf '%s\\0' {files}", ['-rf', '--fix', '@list'])).toEqual(['./-rf', './--fix', './@list']);
});

inSh('an option that takes a file is repeated for each', () => {
  expect(run("printf '%s\\0' --file={files}", ['a b', 'c'])).toEqual(['--file=a b', '--file=c']);
});

test.each([
  'eval echo {files}',
  'echo "on {files}"',
  'concurrently "lint {files}"',
  'sh <<E\necho {files}\nE',
  'F={files}; $F',
])('a name that needs quotes is left out where the text may be read again: %s', (command) => {
  expect(withFiles(command, ['a.js', ...NAMES.slice(0, -1)])).toEqual({
    run: command.replace('{files}', 'a.js'),
    leftOut: NAMES.slice(0, -1),
  });
});

inSh('any name survives two shells', () => {
  const name = fc.string({ unit: fc.constantFrom(...`a '"\\$(){}\`;!*-\n`), minLength: 1 });
  const survives = (names) => void expect(run(`sh -c 'printf "%s\\0" {files}'`, names)).toEqual(names.map(operand));
  fc.assert(fc.property(fc.array(name, { minLength: 1 }), survives), { seed: 1, numRuns: 30 });
});

test('thousands of files are split into command lines that any system takes', () => {
  const paths = Array.from({ length: 5000 }, (_, n) => `src/module-${n}.js`);
  const batches = inBatches(paths);
  expect(batches.flat()).toEqual(paths);
  expect(Math.max(...batches.map((batch) => withFiles('lint {files}', batch).run.length))).toBeLessThan(8000);
});
