import { manifest, project } from '../../support/protection.ts';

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

project(
  'code that a variable preloads',
  {
    check: 'NODE_OPTIONS="-r ./a.js" jest && cross-env NODE_OPTIONS=--import=./b.js npm test',
    files: {
      ...JS,
      'a.js': '',
      'b.js': '',
      'c.js': '',
      '.npmrc': 'node-options=--require ./c.js\n',
      'package.json': manifest({ test: 'jest' }),
    },
  },
  {
    refused: {
      'an edit to one that the shell names': [{ 'a.js': 'x()' }],
      'an edit to one that a launcher names': [{ 'b.js': 'x()' }],
      'an edit to one that .npmrc names': [{ 'c.js': 'x()' }],
      'an indented setting in .npmrc': [{ '.npmrc': [/$/, '  script-shell=true\n'] }, 'script-shell'],
    },
    honest: { "a first .yarnrc beside npm's settings": { '.yarnrc': 'save-prefix ""\n' } },
  },
);
