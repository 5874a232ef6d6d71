import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { TOOLCHAINS } from '../../src/toolchains/list.ts';
import { usersRegistries } from '../../src/toolchains/registries.ts';
import { scratch } from '../support/scratch.ts';

const named = (name) => TOOLCHAINS.find((toolchain) => toolchain.name === name);
const NPM = ['registry.npmjs.org', 'registry.yarnpkg.com'];

test.each([
  ['node', {}, {}, NPM],
  [
    'node',
    {
      '.npmrc':
        '\ufeffregistry = https://me:pw@npm.test/a/\r\n; registry=https://old.test\r\nproxy=http://proxy.test\r\n',
    },
    {},
    ['npm.test'],
  ],
  [
    'node',
    { '.npmrc': '@shop:registry=https://npm.test:8443\n' },
    { HOMEPAGE: 'https://other.test' },
    ['npm.test:8443', ...NPM],
  ],
  ['node', {}, { NPM_CONFIG_REGISTRY: 'http://localhost:4873' }, ['localhost:4873']],
  [
    'python',
    { '.config/pip/pip.conf': '[global]\nextra-index-url =\n  https://a.test/simple\n' },
    { URL: 'https://other.test' },
    ['a.test', 'pypi.org', 'files.pythonhosted.org'],
  ],
  [
    'go',
    {},
    { GOPROXY: 'https://go.test,https://proxy.golang.org,direct' },
    ['go.test', 'proxy.golang.org', 'sum.golang.org'],
  ],
  [
    'rust',
    {
      '.cargo/config.toml': '[source.crates-io]\nreplace-with = "a"\n[source.a]\nregistry = "sparse+https://a.test/"\n',
    },
    {},
    ['a.test'],
  ],
])("the user's registries for %s, with %j and %j", (name, files, variables, hosts) => {
  const HOME = scratch();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(HOME, path)), { recursive: true });
    writeFileSync(join(HOME, path), text);
  }
  const { packages } = named(name);
  // This machine may have settings for all its users.
  const own = (...args) => packages.registries.files(...args).filter((path) => path?.startsWith(HOME));
  const toolchain = { packages: { ...packages, registries: { ...packages.registries, files: own } } };
  expect(usersRegistries(toolchain, { HOME, ...variables })).toEqual(hosts);
});

test.each([
  ['node', 'package.json', '{"dependencies": {"a": "1"}, "devDependencies": {"@b/c": "2"}}', ['a', '@b/c']],
  [
    'python',
    'requirements-dev.txt',
    '# Tools\n-r base.txt\nFlask_Login>=1 # why\ngit+https://a.test/b\nrich[all]\n',
    ['flask-login', 'rich'],
  ],
  ['python', 'pyproject.toml', `[project]\ndependencies = ["a>1", "b; os_name == 'nt'"]\n`, ['a', 'b']],
  [
    'go',
    'go.mod',
    'module m\n\ngo 1.22\n\nrequire a.test/a v1.0.0\n\nrequire (\n\tb.test/b v0.1.0 // why\n\tc.test/c v1.2.3 // indirect\n)\n',
    ['a.test/a', 'b.test/b'],
  ],
  [
    'rust',
    'Cargo.toml',
    "[dependencies]\na = '1'\n[target.'cfg(unix)'.dev-dependencies.b]\nversion = '1'\n",
    ['a', 'b'],
  ],
])('the dependencies that %s finds in %s', (name, path, text, names) => {
  expect(named(name).packages.listed(path, text)).toEqual(names);
});
