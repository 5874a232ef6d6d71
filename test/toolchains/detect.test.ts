import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { detectChecks } from '../../src/toolchains/detect.ts';
import { scratch } from '../support/scratch.ts';

function detected(files, below = '', platform = 'linux') {
  const top = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(top, name)), { recursive: true });
    writeFileSync(join(top, name), text as string);
  }
  // The only programs that are installed are those in the project's `tools`.
  vi.stubEnv('PATH', join(top, 'tools'));
  onTestFinished(() => void vi.unstubAllEnvs());
  return detectChecks(join(top, below), top, platform).map(({ run }) => run);
}

const manifest = (scripts, more = {}) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });
const VITEST = manifest({ test: 'vitest run' });
const UNITTEST = 'import unittest\n';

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
  [
    'scripts that check, beside those that watch or fix',
    manifest({ test: 'vitest watch', 'test:run': 'vitest run', lint: 'eslint --fix', 'lint:check': 'eslint' }),
    ['npm run test:run', 'npm run lint:check'],
  ],
  [
    'a linter and a type checker that the tests run anyway',
    manifest({
      pretest: 'tsc',
      test: 'npm run all && mocha',
      all: 'npm run -s lint',
      lint: 'eslint',
      typecheck: 'tsc',
    }),
    ['npm test'],
  ],
  [
    'a linter whose failure the tests pass over',
    manifest({ test: 'npm run lint; mocha', lint: 'eslint' }),
    ['npm test', 'npm run lint'],
  ],
  [
    'scripts under other names',
    manifest({ 'test:unit': 'jest -w 2', 'type:check': 'tsc', 'check:lint': 'eslint', 'fmt:ci': 'biome ci' }),
    ['npm run test:unit', 'npm run type:check', 'npm run check:lint', 'npm run fmt:ci'],
  ],
  [
    'a script that hands over to one that watches',
    manifest({ test: 'npm run test:watch', 'test:watch': 'mocha -w', 'test:ci': 'mocha', 'check:types': 'tsc -w' }),
    ['npm run test:ci'],
  ],
  [
    "Nx's targets, in its projects and from its plugins",
    {
      'pnpm-lock.yaml': '',
      'nx.json': '{ /* a */ "plugins": [{ "plugin": "@nx/eslint/plugin", "options": { "targetName": "lint:ci" } }] }',
      'apps/shop/project.json': '{ "targets": { "test": { "executor": "@nx/jest:jest" } } }',
      'libs/tax/package.json': '{ "scripts": { "typecheck": "tsc" } }',
    },
    ['test', 'typecheck', 'lint:ci'].map((target) => `pnpm exec nx run-many -t ${target}`),
  ],
  [
    "Nx's lint target beside a test script",
    { ...manifest({ test: 'nx test shop' }), 'nx.json': '{ "plugins": ["@nx/eslint/plugin"] }' },
    ['npm test', 'npx nx run-many -t lint'],
  ],
  [
    "Nx's targets that no project has, or that rewrite files",
    {
      'nx.json': JSON.stringify({
        targetDefaults: { test: { cache: true } },
        plugins: [{ plugin: '@nx/js/typescript', options: { typecheck: false } }],
      }),
      'apps/shop/project.json': '{ "targets": { "lint": { "options": { "fix": true } } } }',
    },
    [],
  ],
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
  [
    'a formatter that only checks',
    manifest({ format: 'prettier --write .', 'format:check': 'prettier --check .' }),
    ['npm run format:check'],
  ],
  [
    'make, though there is a linter',
    { 'ruff.toml': '', 'tools/ruff': '', Makefile: 'test:\n' },
    ['make test', 'ruff check --no-fix'],
  ],
  [
    'mypy that knows its files',
    { 'pyproject.toml': '[tool.mypy]\nfiles = ["a"]\n[tool.ruff.lint]\n', '.venv/bin/ruff': '', 'tools/mypy': '' },
    ['mypy', '.venv/bin/ruff check --no-fix'],
  ],
  [
    'mypy that does not',
    { 'pyproject.toml': '[tool.mypy]\n[tool.x]\npackages = []\n', 'src/a.py': '', 'tools/mypy': '' },
    ['mypy src'],
  ],
  ['mypy with its key in capitals', { 'setup.cfg': '[mypy]\nFILES: a\n', 'tools/mypy': '' }, ['mypy']],
  ['linters that are set up and not installed', { 'ruff.toml': '', 'mypy.ini': '' }, []],
  [
    'a linter that Poetry installs',
    { 'ruff.toml': '', 'poetry.lock': 'name = "ruff"\n' },
    ['poetry run ruff check --no-fix'],
  ],
  ['linters that are only dependencies', { 'pyproject.toml': 'dev = ["ruff", "mypy"]\n', 'tools/ruff': '' }, []],
  ['unittest in a package', { 'tests/__init__.py': '', 'tests/test_a.py': UNITTEST }, ['python3 -m unittest']],
  ['unittest in a plain folder', { 'tests/test_a.py': UNITTEST }, ['python3 -m unittest discover -s tests']],
  ['tests that unittest would pass over', { 'tests/test_a.py': `${UNITTEST}def test_b(): pass\n` }, ['pytest']],
  [
    'folders that unittest would not enter',
    { 'tests/test_a.py': UNITTEST, 'tests/more/test_b.py': UNITTEST },
    ['pytest'],
  ],
  ['Django', { 'manage.py': 'import django', 'tests/test_a.py': UNITTEST }, ['python3 manage.py test --noinput']],
  ['Django under pytest', { 'manage.py': 'import django', 'pytest.ini': '' }, ['pytest']],
  ['a Deno task', { 'deno.jsonc': '{ /* a */ "tasks": { "test": { "command": "deno test" }, } }' }, ['deno task test']],
  [
    'Deno, whose task watches',
    { 'deno.json': '{"tasks":{"test":"deno test --watch"}}', 'a_test.ts': '' },
    ['deno test --allow-all'],
  ],
  ['a deno.json beside a test script', { ...VITEST, 'deno.json': '{}', 'a.test.ts': '' }, ['npm test']],
  ['bun with no script', { 'package.json': '{}', 'bun.lock': '', 'src/a.test.ts': 'import "bun:test"' }, ['bun test']],
  ['bun that only installs', { 'package.json': '{}', 'bun.lock': '', 'a.test.ts': 'import "vitest"' }, []],
  ['CMake with no tests', { 'CMakeLists.txt': 'project(a)\n# enable_testing()\n' }, []],
  [
    'CMake whose tests are off',
    { 'CMakeLists.txt': 'project(a)\noption(A_BUILD_TESTS "x" OFF)\noption(A_SKIP_TESTS "x" OFF)\ninclude(CTest)\n' },
    [expect.stringMatching(/" -DA_BUILD_TESTS=ON && cmake --build .* && ctest /)],
  ],
  ['Maven', { 'pom.xml': '', 'build.gradle': '' }, ['mvn -B --fail-at-end test']],
  ['a wrapper that may not be executed', { 'pom.xml': '', 'build.gradle.kts': '', gradlew: '' }, ['bash gradlew test']],
  [
    'a solution',
    { 'My Shop.sln': '', 'test/A/A.csproj': '<PackageReference Include="xunit"/>' },
    ["dotnet test './My Shop.sln' -m:1"],
  ],
  ['a project in capitals', { 'A.CSPROJ': '<PackageReference Include="xunit"/>' }, ['dotnet test A.CSPROJ -m:1']],
  ['a solution with no tests', { 'Shop.sln': '', 'A/A.csproj': '' }, []],
  [
    'Microsoft.Testing.Platform',
    { 'A.Tests.csproj': '', 'global.json': '{"test":{"runner":"Microsoft.Testing.Platform"}}' },
    ['dotnet test --project A.Tests.csproj'],
  ],
  [
    'RSpec, and not the task that runs it',
    { Gemfile: 'gem "rspec"', 'spec/a_spec.rb': '', Rakefile: 'task test: :spec' },
    ['bundle exec rspec'],
  ],
  ["Minitest's specs", { 'spec/a_spec.rb': '', Rakefile: 'Rake::TestTask.new(:spec) do' }, ['rake spec']],
  ['a Rakefile with no tests', { Rakefile: 'task :docs' }, []],
  ['Rails', { Gemfile: '', 'bin/rails': '', 'test/models/a_test.rb': '' }, ['bin/rails test']],
  ["Composer's script", { 'composer.json': '{"scripts":{"test":"phpunit"}}', 'phpunit.xml': '' }, ['composer test']],
  [
    'PHPUnit',
    { 'composer.json': '{"require-dev":{"phpunit/phpunit":"*"}}', 'phpunit.xml.dist': '' },
    ['vendor/bin/phpunit'],
  ],
  [
    'a front end and a back end',
    { 'frontend/package.json': VITEST['package.json'], 'backend/pytest.ini': '', '.venv/bin/python': '' },
    ['cd backend && ../.venv/bin/python -m pytest', 'cd frontend && npm test'],
  ],
  ['a top that has tests of its own', { ...VITEST, 'backend/go.mod': '' }, ['npm test']],
  [
    'a linter at the top, and tests below',
    {
      ...manifest({ lint: 'eslint .' }),
      'web/package.json': manifest({ test: 'jest', lint: 'eslint .' })['package.json'],
    },
    ['cd web && npm test', 'npm run lint'],
  ],
  [
    'folders that are no part of the project',
    {
      '.gitignore': '/old/\n',
      'old/go.mod': '',
      'examples/go.mod': '',
      'lib/go.mod': '',
      'lib/.git': '',
      'notes/test_a.py': '',
    },
    [],
  ],
])('detects the checks of %s', (_name, files, expected) => {
  expect(detected(files)).toEqual(expected);
});

test.each([
  [{ 'tests/__init__.py': '', 'tests/test_a.py': UNITTEST }, 'python3 -m unittest', 'python -m unittest'],
  [{ 'ruff.toml': '', 'tools/ruff.exe': '' }, undefined, 'ruff check --no-fix'],
  [{ 'build.gradle': '', gradlew: '' }, 'bash gradlew test', './gradlew test'],
  [{ 'bin/rails': '', 'test/a_test.rb': '' }, 'bin/rails test', 'ruby bin/rails test'],
  [
    { 'CMakeLists.txt': 'project(a)\nenable_testing()\n' },
    expect.stringContaining('--build "$LH_BUILD"'),
    expect.stringMatching(/--build "\$env:LH_BUILD" .* -C Debug$/),
  ],
])('the check for %j suits the platform', (files, posix, windows) => {
  expect(['linux', 'darwin', 'win32'].map((on) => detected(files, '', on)[0])).toEqual([posix, posix, windows]);
});

test("a workspace's package uses the manager of the workspace", () => {
  expect(detected({ 'pnpm-lock.yaml': '', 'web/package.json': VITEST['package.json'] }, 'web')).toEqual(['pnpm test']);
});

test('a manifest that does not parse is not taken for a project with no tests', () => {
  expect(() => detected({ 'package.json': '{"scripts": {,}}' })).toThrow(/package\.json does not parse.*--check/s);
  expect(() => detected({ 'composer.json': '{"scripts": {,}}' })).toThrow(/composer\.json does not parse.*--check/);
});

test('a file in UTF-16 is refused, and an accent in an older encoding does no harm', () => {
  expect(() => detected({ 'requirements.txt': Buffer.from('pytest', 'utf16le') })).toThrow(
    /\.txt is not UTF-8.*--check/,
  );
  expect(detected({ 'package.json': Buffer.from('{"author":"é","scripts":{"test":"jest"}}', 'latin1') })).toEqual([
    'npm test',
  ]);
});
