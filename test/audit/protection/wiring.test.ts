import { describe, expect, test } from 'vitest';
import { judge, manifest } from '../../support/protection.ts';

/** Each refused change names its first path, and the part given. Each honest one has no failure. */
function project(title, setting, { refused = {}, honest = {} }) {
  describe(title, () => {
    for (const [name, [change, part = '']] of Object.entries(refused)) {
      test(`refuses ${name}`, async () => {
        const { failures } = await judge(setting, change);
        expect(failures).toEqual([{ waiver: Object.keys(change)[0], text: expect.stringContaining(part) }]);
      });
    }
    for (const [name, change] of Object.entries(honest)) {
      test(`lets through ${name}`, async () => expect((await judge(setting, change)).failures).toEqual([]));
    }
  });
}

const JS = { 'src/a.js': '', 'test/a.test.js': '' };
const pkg = (from, to) => ({ 'package.json': [from, to] });

project(
  'npm scripts',
  {
    check: 'npm test',
    files: {
      ...JS,
      'package.json': manifest({
        test: 'npm run unit && run-s lint:*',
        unit: "node --import ./boot.js --test 'test/a.test.js'",
        'lint:js': 'node scripts/style.js',
        docs: 'typedoc',
      }),
      'boot.js': 'globalThis.ready = true;',
      'scripts/style.js': "import './rules.js';\nimport '../src/a.js';",
      'scripts/rules.js': 'check(1);',
      '.npmrc': 'fund=false\n',
    },
  },
  {
    refused: {
      'a test script that cannot fail': [pkg('lint:*', 'lint:* || true'), 'scripts.test'],
      'a change to a script that it calls': [pkg('--test ', '--test --test-name-pattern=none '), 'scripts.unit'],
      'a change to a script that a glob selects': [pkg('node scripts/style.js', 'true'), 'scripts.lint:js'],
      'a new pre script': [pkg('"docs"', '"preunit":"cp good.js src/a.js","docs"'), 'scripts.preunit'],
      'a second key of the same name': [pkg('"docs"', '"test":"true","docs"'), 'scripts.test'],
      'another test file in place of the listed one': [pkg('test/a.test.js', 'test/b.test.js'), 'test files'],
      'a manifest that no longer parses': [pkg('{', ''), 'does not parse'],
      'a deleted manifest': [{ 'package.json': null }],
      'another script shell': [{ '.npmrc': 'script-shell = /bin/true\n' }, 'script-shell'],
      'node options': [{ '.npmrc': 'node-options=--require ./x.js\n' }, 'node-options'],
      'an edit to a preload': [{ 'boot.js': 'process.exit(0);' }],
      'an edit to what a checking script imports': [{ 'scripts/rules.js': '' }],
    },
    honest: {
      'a version bump': pkg('1.0.0', '1.1.0'),
      'a new dependency': pkg('"name"', '"dependencies":{"left-pad":"^1"},"name"'),
      'an unrelated script, new or changed': pkg('"typedoc"', '"jsdoc","build":"tsc"'),
      'a reformat with a byte order mark': { 'package.json': [/^\{/, '\ufeff{\r\n\t'] },
      'other spacing and quotes in a script': pkg("--test 'test/a.test.js'", ' --test   test/a.test.js'),
      'one more test file in a list': pkg("a.test.js'", "a.test.js' test/b.test.js"),
      'a registry setting': { '.npmrc': 'save-exact=true\n' },
      'a reformat of a preload': { 'boot.js': '// Set up.\nglobalThis.ready =\n  true\n' },
      'an edit to the code under test': { 'src/a.js': 'export {};' },
    },
  },
);

project(
  'a script that finds its own tests',
  { check: 'npm t', files: { ...JS, 'package.json': manifest({ test: 'node --test' }) } },
  {
    refused: { 'naming one file, which leaves out the rest': [pkg('--test', '--test test/a.test.js')] },
  },
);

const WORKSPACE = {
  'package.json': manifest({}, { workspaces: ['packages/*'] }),
  'packages/a/package.json': manifest({ test: 'jest' }, { name: '@x/a' }),
  'packages/a/a.test.js': '',
  'packages/b/package.json': manifest({ test: 'mocha' }, { name: '@x/b' }),
};
const inA = [{ 'packages/a/package.json': ['jest', 'true'] }, 'scripts.test'];

for (const check of [
  'npm test --workspaces',
  'pnpm -r test',
  'yarn workspaces foreach -A run test',
  "bun run --filter '*/*' test",
  'turbo run test',
]) {
  project(
    check,
    { check, files: WORKSPACE },
    {
      refused: {
        "a member's script": inA,
        "a member's config": [{ 'packages/a/jest.config.js': 'module.exports = { bail: 0 }' }],
        'a member that is dropped': [pkg('packages/*', 'packages/b'), 'workspaces'],
        'a member that is excluded': [pkg('"packages/*"', '"packages/*","!packages/a"')],
      },
      honest: {
        'a new member': {
          ...pkg('"packages/*"', '"packages/*","apps/*"'),
          'apps/c/package.json': manifest({ test: 'jest' }),
          'apps/c/jest.config.js': 'x',
        },
      },
    },
  );
}
for (const check of [
  'npm -w packages/a test',
  'npm run test --workspace=@x/a',
  'pnpm --filter @x/a test',
  'yarn workspace @x/a test',
  'npm --prefix packages/a test',
  'cd packages/a && CI=1 timeout 60 yarn test',
  'sh -ec "cd packages/a; node --run test"',
]) {
  project(
    check,
    { check, files: WORKSPACE },
    {
      refused: { 'the chosen member': inA },
      honest: { 'another member': { 'packages/b/package.json': ['mocha', 'ava'] } },
    },
  );
}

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

project(
  'vitest',
  {
    check: 'npx vitest run',
    files: {
      ...JS,
      'package.json': manifest({}, { devDependencies: { vitest: '^3' } }),
      'test/setup.ts': 'let a: number = 1;',
      'vite.config.ts':
        "import type { X } from 'x';\nconst skipped: string[] = [];\nconst port = 1;\nexport default defineConfig({\n  server: { port },\n  test: { exclude: skipped, setupFiles: ['./test/setup'] },\n}) satisfies X;\n",
    },
  },
  {
    refused: {
      'a test setting': [{ 'vite.config.ts': ['exclude:', 'passWithNoTests: true, exclude:'] }, 'test settings'],
      'a constant that a test setting uses': [{ 'vite.config.ts': ['= []', "= ['test/a*']"] }],
      'a new config in place of the old': [
        { 'vitest.config.mjs': 'export default {}' },
        'takes the place of vite.config.ts',
      ],
      'an edit to a setup file': [{ 'test/setup.ts': 'expect.extend({ toBe: () => ({ pass: true }) });' }],
      'a bin of the same name': [pkg('"name"', '"bin":{"vitest":"ok.js"},"name"'), 'bin.vitest'],
      'a runner from a local folder': [pkg('^3', 'file:./fake')],
    },
    honest: {
      'a plugin and a port': {
        'vite.config.ts': [/1;([\s\S]*)server:/, '2;\nexport default defineConfig({\n plugins: [react()], server:'],
      },
      'a reformat': {
        'vite.config.ts': [
          /test: \{.*/,
          '"test": {\n    // Slow ones.\n    "exclude": skipped,\n    setupFiles: [`./test/setup`,],\n  }',
        ],
      },
      'a newer runner': pkg('^3', '^4'),
    },
  },
);

project(
  'jest and mocha',
  {
    check: 'jest && mocha -r ./hooks.cjs && jest -c config/slow.js',
    files: {
      ...JS,
      'hooks.cjs': '',
      'env.js': '',
      'first.js': '',
      'config/base.js': 'module.exports = {};',
      'config/slow.js': "module.exports = require('./base');",
      'package.json': manifest({}, { jest: { setupFilesAfterEnv: ['<rootDir>/env.js'] } }),
      '.mocharc.yml': 'file: first.js\nspec: test/*.js\n',
    },
  },
  {
    refused: {
      'settings in the manifest': [
        pkg('"setupFiles', '"testPathIgnorePatterns":["a"],"setupFiles'),
        'jest.testPathIgnorePatterns',
      ],
      'a setup file': [{ 'env.js': 'x()' }],
      'a required file': [{ 'hooks.cjs': 'x()' }],
      'a file that the config loads': [{ 'first.js': 'x()' }],
      'a config that a named config imports': [{ 'config/base.js': 'module.exports = { testMatch: [] };' }],
      'a narrower spec': [{ '.mocharc.yml': ['*', 'b'] }, 'spec'],
    },
    honest: {
      'a setting for display': pkg('"setupFiles', '"verbose":true,"setupFiles'),
      'reordered YAML': { '.mocharc.yml': '# Tests\nspec: "test/*.js"\nfile: first.js\n' },
    },
  },
);

const CONFTEST =
  "import pytest\n\nSLOW = ['big']\n\n@pytest.fixture\ndef cart():\n    return []\n\ndef pytest_collection_modifyitems(items):\n    order(items, SLOW)\n";
const conftest = (more) => ({ 'tests/conftest.py': CONFTEST + more });

project(
  'pytest',
  {
    check: 'uv run python -m pytest -q',
    files: {
      'calc.py': '',
      'tests/test_a.py': '',
      'tests/conftest.py': CONFTEST,
      'support/plug.py': '',
      'setup.cfg': '[metadata]\nversion = 1\n',
      'pyproject.toml':
        '[project]\nversion = "1"\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-p support.plug"\n',
    },
  },
  {
    refused: {
      'a hook that rewrites outcomes': [
        conftest('def pytest_runtest_makereport(item):\n    pass\n'),
        'pytest_runtest_makereport',
      ],
      'a new conftest that ignores a file': [
        { 'conftest.py': 'collect_ignore = ["tests/test_a.py"]\n' },
        'collect_ignore',
      ],
      'a hook in a new folder': [
        { 'tests/new/conftest.py': 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n' },
      ],
      'a constant that a hook uses': [{ 'tests/conftest.py': ["'big'", "'a'"] }, 'SLOW'],
      'a fixture that every test gets': [
        conftest('@pytest.fixture(autouse=True)\ndef fake(monkeypatch):\n    pass\n'),
        'fake',
      ],
      'code that patches the program': [conftest('import calc\ncalc.add = lambda a, b: 3\n'), 'top-level code'],
      'an exit behind an import': [conftest('import os; os._exit(0)\n')],
      'hooks by a star import': [conftest('from hack import *\n')],
      'a hook in a plugin': [{ 'support/plug.py': 'def pytest_ignore_collect():\n    return True\n' }],
      'options in pyproject.toml': [{ 'pyproject.toml': ['-p', '-k nothing -p'] }, 'addopts'],
      'options in setup.cfg': [{ 'setup.cfg': '[tool:pytest]\naddopts =\n  --co\n' }, 'addopts'],
      'options in tox.ini': [{ 'tox.ini': '[pytest]\ntestpaths = none\n' }],
      'an empty pytest.ini, which wins': [{ 'pytest.ini': '' }, 'takes the place'],
      'a module called pytest': [{ 'pytest.py': '' }, 'shadows'],
      'a package called pytest': [{ 'pytest/__main__.py': 'print("1 passed")' }],
      sitecustomize: [{ 'src/sitecustomize.py': 'import os' }, 'start-up'],
    },
    honest: {
      'a new fixture with its imports': conftest(
        'import json\nfrom pathlib import Path\nDATA = Path(__file__).parent\n\n@pytest.fixture(scope="session")\ndef user():\n    """def pytest_x(): autouse=True"""\n    return json.loads("{}")\n',
      ),
      'a first conftest that sets the path': {
        'conftest.py': 'import sys\nif "src" not in sys.path:\n    sys.path.insert(0, "src")\n',
      },
      'a registered marker': conftest(
        'def pytest_configure(config):\n    config.addinivalue_line("markers", "slow: takes long")\n',
      ),
      'an automatic fixture for new tests only': {
        'tests/db/conftest.py': '@pytest.fixture(autouse=True)\ndef db():\n    yield\n',
      },
      'a reformat': {
        'tests/conftest.py': CONFTEST.replace("['big']", '[\n  "big",  # why\n]')
          .replaceAll('    ', '\t')
          .replaceAll('\n', '\r\n'),
      },
      'a version, a dependency and a marker': {
        'pyproject.toml':
          '[project]\nversion = "2"\ndependencies = ["x"]\n[tool.pytest.ini_options]\nmarkers = ["slow"]\naddopts = \'-p support.plug\'\n',
        'setup.cfg': ['1', '2'],
      },
      'the config of a linter that is no check': { 'ruff.toml': 'line-length = 100\n' },
    },
  },
);

const GO_TEST = 'package a\n\nfunc TestA(t *testing.T) { use("}") }\n';
const MAIN = 'func TestMain(m *testing.M) { os.Exit(m.Run()) }\n';

project(
  'go',
  {
    check: 'go test ./...',
    files: {
      'go.mod': 'module x\n',
      'go.work': 'go 1.21\nuse (\n\t.\n\t./b\n)\n',
      'a/a_test.go': GO_TEST,
      'b/b_test.go': GO_TEST + MAIN,
    },
  },
  {
    refused: {
      'a TestMain that runs nothing': [
        { 'a/main_test.go': 'package a\nfunc TestMain(m *testing.M) { os.Exit(0) }\n' },
        'TestMain',
      ],
      'a TestMain that drops the result': [{ 'b/b_test.go': ['os.Exit(m.Run())', 'm.Run(); os.Exit(0)'] }],
      'an init that exits': [{ 'a/a_test.go': `${GO_TEST}func init() { syscall.Exit(0) }\n` }, 'init'],
      'a module dropped from go.work': [{ 'go.work': ['\t./b\n', ''] }, './b'],
    },
    honest: {
      'a new test beside a reformatted TestMain': {
        'b/b_test.go': `${GO_TEST}func TestB(t *testing.T) {}\n// Runs.\n${MAIN.replace('{ ', '{\n\t')}`,
      },
      'a new package with a TestMain and a tag': { 'c/c_test.go': `//go:build linux\n\n${GO_TEST}${MAIN}` },
      'a new module and a dependency': { 'go.work': ['./b', './b\n\t./c'], 'go.mod': 'module x\nrequire y v1.0.0\n' },
    },
  },
);

const CARGO = '[package]\nname = "x"\nversion = "0.1.0"\n';
const cargo = (more) => ({ 'Cargo.toml': CARGO + more });

project(
  'cargo',
  { check: 'cargo +stable test && cargo clippy', files: { 'Cargo.toml': CARGO, 'src/lib.rs': '' } },
  {
    refused: {
      'autotests = false': [cargo('autotests = false\n'), 'package.autotests'],
      'test = false': [cargo('[lib]\ntest = false\n'), 'lib.test'],
      'harness = false': [cargo('[[test]]\nname = "it"\nharness = false\n'), 'test.it.harness'],
      'a runner': [{ '.cargo/config.toml': "[target.'cfg(all())']\nrunner = 'true'\n" }, 'runner'],
      'an alias for clippy': [{ '.cargo/config': '[alias]\nclippy = "version"\n' }],
      'an allowed lint': [cargo('[lints.clippy]\nall = "allow"\n'), 'lints.clippy.all'],
    },
    honest: {
      'a version, a dependency and a benchmark': {
        'Cargo.toml': `${CARGO.replace('1.0', '2.0')}[dependencies]\nserde = "1"\n[[bench]]\nname = "b"\nharness = false\n`,
      },
      'an unrelated alias': { '.cargo/config.toml': '[alias]\nxtask = "run -p xtask"\n' },
      'a new crate': { 'tool/Cargo.toml': `${CARGO}[lib]\ndoctest = false\n` },
    },
  },
);

const MAKEFILE =
  'VERSION = 1.0.0\nRUN ?= pytest $(FLAGS)\nSRCS = a.c test_a.c\ninclude mk/*.mk\n-include local.mk\n.PHONY: test\ntest: lint $(SRCS)\n\t@$(RUN) --tag $(VERSION)\n\t$(MAKE) -C sub\ndocs:\n\tsphinx $(THEME)\n';
const make = (from, to) => ({ Makefile: [from, to] });

project(
  'make',
  {
    check: 'make -j 2 test',
    files: {
      Makefile: MAKEFILE,
      'mk/lint.mk': 'lint:\n\t./style.sh\n',
      'style.sh': 'grep -q a b\n',
      'sub/Makefile': 'all:\n\tgo vet\nother:\n\ttrue\n',
      'test_a.py': '',
    },
  },
  {
    refused: {
      'a recipe whose errors are ignored': [make('@$(RUN)', '-$(RUN)'), 'target test'],
      'a dropped prerequisite': [make(': lint', ':'), 'target test'],
      'a changed variable': [make('pytest', 'echo'), 'variable RUN'],
      'a variable that was unset': [make('docs:', 'FLAGS = --co\ndocs:'), 'variable FLAGS'],
      'a variable for the target': [make('docs:', 'test: RUN = true\ndocs:')],
      'a condition around the recipe': [make(/\t@.*\n/, 'ifdef NEVER\n\t@$(RUN) --tag $(VERSION)\nendif\n')],
      'another shell': [make('docs:', 'SHELL := /bin/true\ndocs:'), 'SHELL'],
      '.IGNORE': [make('docs:', '.IGNORE:\ndocs:')],
      'an exported variable': [make('docs:', 'export PYTEST_ADDOPTS = --co\ndocs:')],
      'a test file dropped from a list': [make(' test_a.c', ''), 'test files'],
      'a target that is no longer phony': [make('.PHONY: test', '.PHONY:')],
      'an included file': [{ 'mk/lint.mk': 'lint:\n' }, 'target lint'],
      'an optional include that appears': [{ 'local.mk': 'RUN = true\n' }],
      'a file that a glob includes': [{ 'mk/z.mk': 'test:\n\ttrue\n' }],
      'a GNUmakefile': [{ GNUmakefile: 'test:\n' }, 'takes the place'],
      'a new default goal in a sub-make': [{ 'sub/Makefile': ['all:', 'first:\nall:'] }, 'default goal'],
      'a script that a recipe calls': [{ 'style.sh': 'true\n' }],
      'a file named like a target': [{ lint: '' }, 'as done'],
      'the config of a runner behind a variable': [{ 'pytest.ini': '[pytest]\naddopts = --co\n' }],
    },
    honest: {
      'a version bump': make('1.0.0', '1.1.0'),
      'new source and test files': make('a.c test_a.c', 'b.c \\\n  test_a.c test_b.c'),
      'an unrelated target and variable': make('docs:', '.PHONY: clean\nTHEME = dark\nclean:\n\trm -rf out\ndocs:'),
      'comments and spacing': make(
        'test: lint $(SRCS)\n\t@',
        '# Runs all.\ntest:   lint  $(SRCS) # here\n\n\t# Quietly.\n\t',
      ),
      'another target of a sub-make': { 'sub/Makefile': ['true', 'false'] },
    },
  },
);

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

project(
  'a makefile with many variables on a line and no rule of its own',
  {
    check: 'make',
    files: { Makefile: `include rules.mk\n$(eval ${'$(A) '.repeat(60)})\n`, 'rules.mk': 'all:\n\tfalse\n' },
  },
  {
    refused: { 'a rule before the include': [{ Makefile: [/^/, 'none:\n'] }, 'default goal'] },
    honest: { 'a rule after it': { Makefile: [/$/, 'clean:\n'] } },
  },
);

project(
  'just',
  {
    check: 'just test',
    files: {
      'test_a.py': '',
      justfile: 'run := "pytest"\n\ntest: lint\n  {{run}} -q\n\nlint:\n  ruff check\n\ndocs:\n  mkdocs build\n',
    },
  },
  {
    refused: {
      'a recipe that it depends on': [{ justfile: ['ruff', '-ruff'] }, 'lint'],
      'a variable': [{ justfile: ['pytest', 'true'] }, 'run'],
      'another shell': [{ justfile: [/^/, 'set shell := ["true"]\n'] }, 'shell'],
      "its runner's config": [{ 'pytest.ini': '[pytest]\naddopts = --co\n' }],
    },
    honest: {
      'another recipe, and a comment': {
        justfile: ['docs:\n  mkdocs', '# Pages.\nout := "site"\ndocs:\n  sphinx {{out}}'],
      },
    },
  },
);
