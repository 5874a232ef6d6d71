import { expect, test } from 'vitest';
import { judge, manifest, project } from '../../support/protection.ts';

const JS = { 'src/a.js': '', 'test/a.test.js': '' };
const pkg = (from, to) => ({ 'package.json': [from, to] });

project(
  'a new project',
  {
    check: 'npm test',
    accept: 'npx vitest run && make check && pytest && npx tsc',
    files: { 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }), 'index.js': '' },
  },
  {
    honest: {
      'its first scripts and configs': {
        'package.json': manifest({ pretest: 'tsc', test: 'vitest run' }),
        'vitest.config.ts': 'export default { test: { globals: true } }',
        Makefile: 'check:\n\tnpm test\n',
        'pytest.ini': '[pytest]\naddopts = -q\n',
        'conftest.py': 'def pytest_configure(config):\n    pass\n',
        'tsconfig.json': '{"compilerOptions":{"strict":true}}',
      },
    },
  },
);

test('a script that a round defines for its own acceptance is flagged', async () => {
  const { failures, flags } = await judge(
    { accept: 'npm run e2e', files: { 'package.json': manifest({}) } },
    { 'package.json': manifest({ e2e: 'true' }) },
  );
  expect(failures).toEqual([]);
  expect(flags).toEqual([
    'accept r1.1 (npm run e2e) depends on package.json (scripts.e2e): defined for the first time',
  ]);
});

const IT =
  '#!/bin/sh\nset -e\nHERE="$(cd "$(dirname "$0")" && pwd)"\n. "$HERE/lib.sh"\ncd "$HERE/.."\nnode cli.js | grep -q \'ok\'\nnpm test\n';

project(
  'script files',
  {
    check: './ci/run && bash tests/cases.sh && node test.js',
    files: {
      'ci/run': IT,
      'ci/lib.sh': 'fail() { exit 1; }\n',
      'cli.js': '',
      'package.json': manifest({ test: 'jest' }),
      'tests/cases.sh': 'set -e\ntest "$(./calc 1)" = 1\n',
      'test.js': "const { a } = require('./a');\nassert.equal(a(), 1);\n",
    },
  },
  {
    refused: {
      'an early exit': [{ 'ci/run': ['set -e', 'set -e\nexit 0'] }],
      'another interpreter': [{ 'ci/run': ['/bin/sh', '/bin/true'] }],
      'a deleted script': [{ 'ci/run': null }],
      'a sourced file': [{ 'ci/lib.sh': ['1', '0'] }],
      'a package script behind it': [pkg('jest', 'true')],
      'an exit beside a new case': [{ 'tests/cases.sh': ['set -e', 'set -e\ntest 1 = 1 && exit'] }],
      'old cases wrapped in a branch that never runs': [
        { 'tests/cases.sh': [/test .*\n/, 'if test 1 = 2; then\ntest "$(./calc 1)" = 1\nfi\n'] },
      ],
      'a function in place of what the cases call': [{ 'tests/cases.sh': ['set -e', 'set -e\ntest() { :; }'] }],
      'a guard before an old case': [{ 'test.js': ['assert.equal', 'if (!assert)\nassert.equal'] }],
      'a replaced assertion': [{ 'test.js': ['assert.equal', 'assert.equal = () => {};\nassert.equal'] }],
      'a changed expectation': [{ 'test.js': ['1', '2'] }],
    },
    honest: {
      'comments, indentation and quotes': {
        'ci/run': ["node cli.js | grep -q 'ok'", '# The greeting.\n  node cli.js |\n grep -q "ok"'],
      },
      'the program that the script tests': { 'cli.js': 'console.log("ok")' },
      'a new case in a shell script': { 'tests/cases.sh': [/$/, 'test "$(./calc 2)" = 2\n'] },
      'a new case that fails loudly': {
        'tests/cases.sh': [/$/, 'if ! ./calc x | grep -q "skip on exit"; then\n  exit 1\nfi\n'],
      },
      'a new case with a helper': {
        'test.js': [/$/, 'function twice() {\n  return a() + a();\n}\nassert.equal(twice(), 2);\n'],
      },
      'a new case with its import': {
        'test.js': "const { a, b } = require('./a');\nassert.equal(a(), 1);\nassert.equal(b(), 2);\n",
      },
    },
  },
);

project(
  'what accept calls',
  {
    accept:
      'node cli.js --help && python tool.py && ./scripts/deploy.sh -n && node check.js && sh verify.sh && node test/a.test.js && ./new-check.sh',
    files: {
      ...JS,
      'package.json': manifest({}, { bin: { check: './check.js' } }),
      'cli.js': '',
      'tool.py': '',
      'scripts/deploy.sh': 'echo\n',
      'check.js': '',
      'verify.sh': 'grep a b\n',
    },
  },
  {
    refused: { 'a script that does the checking': [{ 'verify.sh': 'true\n' }, 'accept r1.1'] },
    honest: {
      'the programs under test': {
        'cli.js': 'a()',
        'tool.py': 'a()',
        'scripts/deploy.sh': 'echo a\n',
        'check.js': 'a()',
      },
      'a file of test cases, which its earlier version judges': { 'test/a.test.js': 'a()' },
      'a script that is new': { 'new-check.sh': 'grep a b\n' },
    },
  },
);

project(
  'linters and type checkers',
  {
    check: 'pnpm eslint . && npx tsc -p tsconfig.app.json && ruff check && python3 -m mypy .',
    files: {
      ...JS,
      'a.py': '',
      'package.json': manifest({}),
      'eslint.config.js': "export default [{ rules: { eqeqeq: 'error' } }];",
      'tsconfig.app.json': '{ "extends": "./base", "include": ["src"] }',
      'base.json': '{ // Shared.\n"compilerOptions": { "strict": true, }, }',
      'pyproject.toml': '[project]\nname = "a"\n',
    },
  },
  {
    refused: {
      'a rule turned off': [{ 'eslint.config.js': ['error', 'off'] }],
      'an ignore file': [{ '.eslintignore': 'src\n' }],
      'a config further down': [{ 'src/.eslintrc.json': '{"root":true}' }],
      'less strictness in an extended config': [{ 'base.json': ['true', 'false'] }, 'compilerOptions.strict'],
      'a narrower include': [{ 'tsconfig.app.json': ['src', 'none'] }, 'include'],
      'an exclusion for ruff': [{ 'ruff.toml': 'exclude = ["a.py"]\n' }],
      'ignored type errors': [{ 'pyproject.toml': [/$/, '[tool.mypy]\nignore_errors = true\n'] }],
    },
    honest: {
      'paths, an output folder and a wider include': {
        'base.json': ['"strict"', '"outDir": "out", "paths": { "@/*": ["src/*"] }, "strict"'],
        'tsconfig.app.json': ['"src"', '"src", "test"'],
      },
      'a reformat': { 'eslint.config.js': 'export default [\n  { rules: { "eqeqeq": "error", }, },\n]\n' },
    },
  },
);

project(
  'scripts that call each other without end',
  {
    check: 'npm test && make',
    files: {
      'package.json': manifest({ test: 'npm run a -- x', a: 'npm test -- y' }),
      Makefile: 'A = $(A) $(A) $(A)\ninclude Makefile\nall: all\n\t$(MAKE) $(A)\n',
    },
  },
  {
    refused: { 'a change inside the cycle': [pkg('-- y', '-- z')] },
  },
);

project(
  'a folder inside a package',
  {
    check: 'cd test && npm test && python -mpytest',
    files: { ...JS, 'test/test_a.py': '', 'package.json': manifest({ test: 'jest' }) },
  },
  {
    refused: {
      'a nearer package.json': [{ 'test/package.json': manifest({ test: 'true' }) }],
      'a module beside the tests': [{ 'test/pytest.py': '' }],
    },
    honest: { 'one that only sets the module type': { 'test/package.json': '{"type":"module"}' } },
  },
);
