// The samples are what the real tools printed for small sources, with code frames shortened. tsc and Biome run here.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { newDiagnostics } from '../../src/audit/judge/diagnostics.ts';
import type { Change } from '../../src/git/trees.ts';
import { type Diagnostics, readDiagnostics } from '../../src/toolchains/diagnostics/read.ts';
import { Fixture } from '../support/fixture.ts';

const read = (output: string, dir = '.') => readDiagnostics(output, '/r', dir) as Diagnostics;
const listed = ({ found }: Diagnostics) => found.map((one) => `${one.tool}|${one.file}|${one.line}|${one.message}`);
const changed = (path: string, status: Change['status'] = 'modified'): Change => ({ path, status });
const NONE = { added: [], more: 0 };
const newIn = (before: string, after: string, ...changes: Change[]) =>
  newDiagnostics(read(before), read(after), changes).added.map(({ file, line }) => `${file}:${line}`);

const tsc = (file: string, line = 1, words = 'TS2554: Expected 1 arguments, but got 0.') =>
  `${file}(${line},1): error ${words}\n`;
const eslint = (file: string, level = 'error') =>
  `\n/r/${file}\n  2:1   ${level}    Unexpected 'debugger' statement              no-debugger\n\n`;
const rust = (file: string, heading = 'error: unneeded `return` statement') =>
  `${heading}\n --> ${file}:3:2\n  |\n3 |  return v.len(); }\n  |\nnote: the lint level is defined here\n --> ${file}:1:9\n\n`;
const MISMATCH = 'error[E0308]: mismatched types';
const TSC = 'TS2554: Expected 1 arguments, but got 0.';

describe('reading', () => {
  test.each([
    [
      'ESLint',
      eslint('a b.js') + eslint('w.js', 'warning'),
      ["eslint|a b.js|2|Unexpected 'debugger' statement no-debugger"],
    ],
    [
      'ESLint failing on warnings',
      `${eslint('w.js', 'warning')}ESLint found too many warnings (maximum: 0).`,
      ["eslint|w.js|2|warning: Unexpected 'debugger' statement no-debugger"],
    ],
    [
      'ruff',
      'F401 [*] `os` imported but unused\n --> a.py:1:8\n  |\n1 | import os\nhelp: Remove unused import: `os`\n\ninvalid-syntax: Expected an identifier\n --> b.py:1:5\n',
      ['ruff|a.py|1|F401 `os` imported but unused', 'ruff|b.py|1|invalid-syntax: Expected an identifier'],
    ],
    [
      'ruff, about a whole file',
      'D100 Missing docstring in public module\n--> a.py:1:1\n',
      ['ruff|a.py|1|D100 Missing docstring in public module'],
    ],
    ['ruff, concise', 'a.py:5:12: F821 Undefined name `y`\nFound 1 error.', ['ruff|a.py|5|F821 Undefined name `y`']],
    ['flake8', "./pkg/a.py:5:12: F821 undefined name 'y'", ["flake8|pkg/a.py|5|F821 undefined name 'y'"]],
    [
      'mypy',
      'a.py:5: error: Name "y" is not defined  [name-defined]\na.py:7: note: Hint: "python3 -m pip install types-PyYAML"',
      ['mypy|a.py|5|Name "y" is not defined [name-defined]'],
    ],
    [
      'mypy --pretty',
      'a.py:3:13:3:13: error: Incompatible return value type (got "int", expected\n"str")  [return-value]\n        return  x\n',
      ['mypy|a.py|3|Incompatible return value type (got "int", expected "str") [return-value]'],
    ],
    [
      'clippy',
      rust('src/a.rs') + rust('src/b.rs', MISMATCH) + rust('src/c.rs', 'warning: unused variable: `x`'),
      ['rustc|src/a.rs|3|unneeded `return` statement', `rustc|src/b.rs|3|${MISMATCH}`],
    ],
    ['clippy, short', 'a.rs:3:2: error: unneeded `return` statement', ['rustc|a.rs|3|unneeded `return` statement']],
    [
      'go vet',
      '# example.test/m/q\nvet: q/q.go:2:23: undeclared name: y\n# example.test/m\n./p.go:3:12: unreachable code',
      ['go|q/q.go|2|undeclared name: y', 'go|p.go|3|unreachable code'],
    ],
    [
      'gcc',
      'a.c: In function ‘f’:\na.c:1:24: error: ‘y’ undeclared\na.c:1:24: note: each undeclared\na.c:1:14: warning: unused variable ‘u’',
      ['other|a.c|1|error: ‘y’ undeclared'],
    ],
  ])('%s', (_, output, expected) => expect(listed(read(output))).toEqual(expected));

  test.each([
    [
      'prettier',
      'Checking formatting...\n[warn] a b\n[warn] Code style issues found in 2 files. Run Prettier with --write to fix.',
    ],
    ['ruff format', 'unformatted: File would be reformatted\n  --> a b:2:1\n   |\n'],
    ['ruff format', 'a b:2:1: unformatted: File would be reformatted'],
    ['ruff format', 'Would reformat: a b\n1 file would be reformatted'],
    ['black', 'would reformat /r/a b\n\nOh no! 💥 💔 💥'],
    ['rustfmt', 'Diff in /r/a b:1:\n\x1b[31m- let x = 1;\n\x1b(B\x1b[mDiff in /r/a b:9:\n'],
  ])('the file list of %s', (tool, output) => {
    expect(read(output).found).toEqual([{ tool, file: 'a b', message: 'is not formatted' }]);
  });

  test.each([
    ['npm', `> @w/a@1.0.0 lint\n> tsc\n\n${tsc('i.ts')}npm error code 2\nnpm error path /r/p/a\n`],
    ['make', `make: Entering directory '/r/p/a'\ntsc\n${tsc('i.ts')}make: Leaving directory '/r/p/a'\n`],
    ['pnpm', `p/a lint$ tsc\np/b lint$ tsc\np/a lint: ${tsc('i.ts')}p/a lint: Failed`],
    ['pnpm, one at a time', `$ tsc\n${tsc('i.ts')}\n  × "pnpm recursive run" failed in /r/p/a\n`],
    [
      'Turborepo',
      `@w/a:lint: cache miss, executing bb92\n@w/a:lint: ${tsc('i.ts')}@w/a#lint:  ERROR  command (/r/p/a) npm run lint exited (2)`,
    ],
  ])('a path behind %s is from the root', (_, output) =>
    expect(listed(read(output))).toEqual([`tsc|p/a/i.ts|1|${TSC}`]),
  );

  test("paths are from the command's folder, and Cargo's from its workspace", () => {
    expect(read(tsc('../b/i.ts'), 'p/a').found[0]?.file).toBe('p/b/i.ts');
    expect(read(rust('a/src/lib.rs'), 'rs/a').found[0]?.file).toBe('rs/a/src/lib.rs');
    expect(readDiagnostics('C:\\r\\src\\a.c:1:2: error: no\r\n', 'C:\\r', '.')?.found[0]?.file).toBe('src/a.c');
  });

  test.each([
    ['a Node stack', '/r/a.js:3\nTypeError: no\n    at f (/r/a.js:3:9)\n    at /r/b.js:1:1'],
    ['pytest', 'E   assert 1 == 2\n/r/test_a.py:2: assert 1 == 2\ntest_a.py:2: AssertionError'],
    ['go test', '--- FAIL: TestA (0.00s)\n    p_test.go:3: bad\nin.go:1:2: printed by the test\nFAIL'],
    ['jest', `FAIL test/a.test.ts\n    src/a.ts:1:14 - error ${TSC}\ninput.css:1:2: Unknown word`],
    ['a Rust panic', "thread 't' (11569) panicked at src/lib.rs:5:10:\n   4: a::t\n             at ./src/lib.rs:5:10"],
    ['addresses and times', 'http://a.test:80:1: refused\n12:30:45: start\n2026-01-01T12:30:45: x\n[warn] low.js'],
    ['a missing program', 'sh: 1: eslint: not found'],
    ['wrong settings', tsc('tsconfig.json', 1, "TS5023: Unknown compiler option 'zz'.")],
    ['a crash of mypy', 'a.py:3:1: error: INTERNAL ERROR -- Please try using mypy master on GitHub:'],
    ['a file outside the repository', '/usr/include/a.h:1:2: error: no'],
  ])('%s is no diagnostic', (_, output) => expect(read(output)).toBeUndefined());

  test('a cut log drops its broken lines, and goes by the count if there is one', () => {
    const cut = `a.py:1:1: F821 x\na.py:2:1: F821 Undef\n[… output cut here …]\n.py:3:1: F821 y\nb.py:1:1: F821 z\n`;
    expect(read(cut)).toMatchObject({ found: [{ file: 'a.py' }, { file: 'b.py' }], unlisted: 0, partial: true });
    expect(read(`${cut}Found 90 errors.`)).toMatchObject({ unlisted: 88, partial: false });
  });
});

describe('comparing', () => {
  test('an old error that moves, or whose numbers change, is old', () => {
    const before = 'a.py:4: error: Name "f" already defined on line 2  [no-redef]';
    const after = 'a.py:9: error: Name "f" already defined on line 7  [no-redef]';
    expect(newIn(before, after, changed('a.py'))).toEqual([]);
  });

  test('a second identical error is new, and is the one that is named', () => {
    expect(newIn(tsc('a.ts', 5), tsc('a.ts', 1) + tsc('a.ts', 5), changed('a.ts'))).toEqual(['a.ts:1']);
  });

  test('a moved file takes its errors along, and a copy does not', () => {
    expect(newIn(tsc('a.ts'), tsc('b.ts'), changed('a.ts', 'deleted'), changed('b.ts', 'added'))).toEqual([]);
    expect(newIn(tsc('a.ts'), tsc('b.ts'), changed('a.ts'), changed('b.ts', 'added'))).toEqual(['b.ts:1']);
  });

  test('an unchanged caller that no longer compiles is new', () => {
    const caller = tsc('caller.ts');
    expect(newIn(tsc('a.ts'), caller, changed('a.ts'))).toEqual(['caller.ts:1']);
    expect(newIn(eslint('a.js'), caller, changed('lib.ts'))).toEqual(['caller.ts:1']);
    expect(newIn(`> tsc && eslint .\n${eslint('a.js')}`, caller, changed('a.js'))).toEqual(['caller.ts:1']);
    expect(newIn(rust('src/a.rs'), rust('src/c.rs', MISMATCH), changed('src/b.rs'))).toEqual(['src/c.rs:3']);
  });

  test('what a fixed error was hiding is new only in the files that changed', () => {
    expect(newIn(tsc('a.ts'), eslint('a.ts') + eslint('b.ts'), changed('a.ts'))).toEqual(['a.ts:2']);
    expect(newIn(`> eslint . && tsc\n${eslint('a.js')}`, tsc('b.ts'), changed('a.js'))).toEqual([]);
    expect(newIn(tsc('a.ts', 1, 'TS1109: Expression expected.'), tsc('b.ts'), changed('a.ts'))).toEqual([]);
    expect(newIn(rust('a/src/a.rs'), rust('b/src/b.rs', MISMATCH), changed('a/src/a.rs'))).toEqual([]);
    expect(newIn('vet: q.go:2:2: undefined: y', 'p.go:3:1: unreachable code', changed('q.go'))).toEqual([]);
  });

  test('no order and no shift of lines makes an error new', () => {
    const errors = fc.array(fc.tuple(fc.constantFrom('a.ts', 'b.ts'), fc.nat(9), fc.nat(9)), { minLength: 1 });
    const holds = fc.property(errors, (list) => {
      const before = list.map(([file, line]) => tsc(file, line)).join('');
      const after = list.toReversed().map(([file, , line]) => tsc(file, line));
      expect(newIn(before, after.join(''), changed('a.ts'))).toEqual([]);
      expect(newIn(before, after.join('') + tsc('b.ts'), changed('a.ts'))).toHaveLength(1);
    });
    fc.assert(holds, { seed: 1, numRuns: 100 });
  });
});

describe('the real tools', () => {
  async function run(project: Fixture, command: string) {
    const { all } = await project.exec(command.split(' '), { all: true, env: { CI: '1', NO_COLOR: '1' } });
    return readDiagnostics(String(all), project.repo, '.') as Diagnostics;
  }

  test('tsc says the same plain and pretty', async () => {
    const project = new Fixture({
      'tsconfig.json': '{"compilerOptions":{"noEmit":true,"types":[],"lib":["es5"]}}',
      'a b.ts': 'export function f(a: number) {}\nf();\n',
    });
    for (const command of ['tsc', 'tsc --pretty'])
      expect(listed(await run(project, command))).toEqual([`tsc|a b.ts|2|${TSC}`]);
  });

  test("Biome's warnings count only when they fail it, and its wrong settings never", async () => {
    const project = new Fixture({ 'a.js': 'debugger;\n', 'w.js': 'const x = 1;\n' });
    for (const command of ['biome check', 'biome ci'])
      expect((await run(project, command)).found).toMatchObject([{ tool: 'biome', file: 'a.js', line: 1 }]);
    expect((await run(project, 'biome lint --error-on-warnings w.js')).found).toMatchObject([{ file: 'w.js' }]);
    project.write({ 'biome.json': '{"linter":3}' });
    expect(await run(project, 'biome lint')).toBeUndefined();
  });

  test("past Biome's display limit, its count decides", async () => {
    const project = new Fixture(Object.fromEntries([...Array(30).keys()].map((n) => [`f${n}.js`, 'debugger;\n'])));
    const before = await run(project, 'biome lint');
    expect(before).toMatchObject({ unlisted: 10, partial: false });
    const fixed = before.found[0]?.file as string;
    project.write({ [fixed]: '' });
    expect(newDiagnostics(before, await run(project, 'biome lint'), [changed(fixed)])).toEqual(NONE);
    project.write({ [fixed]: 'debugger;\n', 'z.js': 'debugger;\n' });
    const { added, more } = newDiagnostics(before, await run(project, 'biome lint'), [changed('z.js', 'added')]);
    expect(added.length + more).toBe(1);
  });
});
