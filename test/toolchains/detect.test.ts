import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { detectChecks } from '../../src/toolchains/detect.ts';
import { scratch } from '../support/scratch.ts';

function detected(files, below = '') {
  const top = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(top, name)), { recursive: true });
    writeFileSync(join(top, name), text as string);
  }
  return detectChecks(join(top, below), top).map(({ run }) => run);
}

const manifest = (scripts, more = {}) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });
const VITEST = manifest({ test: 'vitest run' });

test.each([
  ['an empty project', {}, []],
  [
    'npm',
    manifest({ test: 'jest', lint: 'eslint .', 'type-check': 'tsc' }),
    ['npm test', 'npm run type-check', 'npm run lint'],
  ],
  ['pnpm', { ...VITEST, 'pnpm-lock.yaml': '' }, ['pnpm test']],
  ['yarn', { ...VITEST, 'yarn.lock': '' }, ['yarn test']],
  ['bun, whose `bun test` would skip the script', { ...VITEST, 'bun.lock': '' }, ['bun run test']],
  [
    'a declared manager over a stale lock file',
    { ...manifest({ test: 'jest' }, { packageManager: 'pnpm@9.0.0' }), 'yarn.lock': '' },
    ['pnpm test'],
  ],
  ['a manifest with a byte-order mark', { 'package.json': `\ufeff${VITEST['package.json']}` }, ['npm test']],
  ["npm's placeholder", manifest({ test: 'echo "Error: no test specified" && exit 1' }), []],
  ['a script that only echoes', manifest({ test: 'echo no tests yet' }), []],
  ['an echo before real tests', manifest({ test: 'echo testing && mocha' }), ['npm test']],
  ['scripts that never end or that rewrite files', manifest({ test: 'jest --watch', lint: 'eslint --fix .' }), []],
  ['a watch that is turned off', manifest({ test: 'ng test --watch=false' }), ['npm test']],
  ['pytest by its settings', { 'pyproject.toml': '[tool.pytest.ini_options]\n' }, ['pytest']],
  ['pytest by its files', { 'tests/test_a.py': '' }, ['pytest']],
  ['pytest in a virtual environment', { 'pytest.ini': '', '.venv/bin/python': '' }, ['.venv/bin/python -m pytest']],
  ['pytest named only in a comment', { 'pyproject.toml': '# no pytest here\n' }, []],
  ['go, and not its Makefile too', { 'go.mod': '', Makefile: 'test:\n\tgo test\n' }, ['go test ./...']],
  ['cargo', { 'Cargo.toml': '[package]\n' }, ['cargo test']],
  ['a cargo workspace', { 'Cargo.toml': '[workspace]\r\n' }, ['cargo test --workspace']],
  ['make', { Makefile: '.PHONY: test\r\nall test: build\r\n\t./t\r\n' }, ['make test']],
  ['make check', { GNUmakefile: 'check::\n\t./t\n' }, ['make check']],
  ['a make variable called test', { Makefile: 'test := 1\ncheck ::= 2\n' }, []],
  ['two languages', { ...VITEST, 'go.mod': '' }, ['npm test', 'go test ./...']],
])('detects the checks of %s', (_name, files, expected) => {
  expect(detected(files)).toEqual(expected);
});

test("a workspace's package uses the manager of the workspace", () => {
  expect(detected({ 'pnpm-lock.yaml': '', 'web/package.json': VITEST['package.json'] }, 'web')).toEqual(['pnpm test']);
});

test('a manifest that does not parse is not taken for a project with no tests', () => {
  expect(() => detected({ 'package.json': '{"scripts": {,}}' })).toThrow(/package\.json does not parse.*--check/s);
});
