import { expect, test } from 'vitest';
import { installs as node } from '../../src/toolchains/node/installs.ts';
import { installs as python } from '../../src/toolchains/python/installs.ts';

const lacking = (installs, files) =>
  installs.unlocked(new Map(Object.entries(files))).map(({ name, manifest }) => `${manifest} ${name}`);
const manifest = (dependencies, more = {}) => JSON.stringify({ dependencies, ...more });

const LOCKS = {
  'package-lock.json': JSON.stringify({
    packages: { '': { dependencies: { '@a/b': '^1.0.0' } }, 'node_modules/@a/b': { version: '1.2.0' } },
  }),
  'pnpm-lock.yaml':
    "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n      '@a/b':\n        specifier: ^1.0.0\n        version: 1.2.0\npackages:\n",
  'yarn.lock': '"@a/b@^0.9.0 || ^1.0.0", "@a/b@^1.0.0":\n  version "1.2.0"\n',
  'bun.lock': '{ "workspaces": { "": { "dependencies": { "@a/b": "^1.0.0", }, }, }, }',
};

test.each(Object.entries(LOCKS))(
  '%s has what it was made for, and lacks a new package or a new major version',
  (lock, text) => {
    for (const saved of [text, text.replaceAll('\n', '\r\n')]) {
      const lacks = (dependencies) => lacking(node, { 'package.json': manifest(dependencies), [lock]: saved });
      expect(lacks({ '@a/b': '^1.0.0' })).toEqual([]);
      expect(lacks({ '@a/b': '^2.0.0', pad: '1' })).toEqual(['package.json @a/b', 'package.json pad']);
    }
  },
);

test('npm takes a range that the locked version meets', () => {
  expect(
    lacking(node, { 'package.json': manifest({ '@a/b': '^1.1.0' }), 'package-lock.json': LOCKS['package-lock.json'] }),
  ).toEqual([]);
});

test("a workspace's packages count, and a sample beside them does not", () => {
  const files = {
    'package.json': manifest({}, { workspaces: ['apps/*'] }),
    'apps/web/package.json': manifest({ pad: '1', ui: '*' }),
    'apps/ui/package.json': manifest({}, { name: 'ui' }),
    'sample/package.json': manifest({ other: '1' }),
    'yarn.lock': '',
  };
  expect(lacking(node, files)).toEqual(['apps/web/package.json pad']);
});

test('a lock file that another package manager has left is no measure', () => {
  const files = {
    'package.json': manifest({ '@a/b': '^1.0.0' }),
    'yarn.lock': '',
    'pnpm-lock.yaml': LOCKS['pnpm-lock.yaml'],
  };
  expect(lacking(node, files)).toEqual([]);
});

test("uv's lock file is held to pyproject.toml, under any spelling of a name", () => {
  const files = {
    'pyproject.toml':
      '[project]\nname = "shop"\ndependencies = ["Py_YAML>=6", "rich[jupyter]"]\n[dependency-groups]\ndev = ["pytest"]\n',
    'uv.lock': '[[package]]\nname = "py-yaml"\n[[package]]\nname = "pytest"\n',
  };
  expect(lacking(python, files)).toEqual(['pyproject.toml rich']);
});
