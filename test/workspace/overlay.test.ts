import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { planOverlay } from '../../src/workspace/copy/overlay.ts';
import { scratch } from '../support/scratch.ts';

test('a scratch copy links dependencies, copies output and goes without caches', () => {
  const root = scratch();
  const files = [
    ...['.vite/deps', '@shop/tax/index.js', 'coverage/index.js', 'target/index.js'].map(
      (name) => `node_modules/${name}`,
    ),
    ...['env/pyvenv.cfg', 'env/CACHEDIR.TAG', 'vendor/a.go', 'dist/a.js', '.env'],
    ...['target/debug/a', '__pycache__/a.pyc', 'coverage/lcov.info', 'built/CACHEDIR.TAG'],
  ];
  for (const file of files) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), '');
  }
  symlinkSync('../packages/cart', join(root, 'node_modules/cart'));

  const ignored = [...new Set(files.map((file) => file.split('/')[0]))];
  const { links, copies } = planOverlay(root, '/copy', ignored, ['dependencies', 'local-files', 'outputs']);
  const sources = (pairs) =>
    pairs.map(([from]) => (from.startsWith(root) ? relative(root, from) : from).replaceAll(sep, '/')).sort();
  expect(sources(links)).toEqual([
    '/copy/packages/cart',
    'env',
    'node_modules/@shop/tax',
    'node_modules/coverage',
    'node_modules/target',
    'vendor',
  ]);
  expect(sources(copies)).toEqual(['.env', 'dist']);
  expect(sources(planOverlay(root, '/copy', ignored, ['dependencies', 'local-files']).copies)).toEqual(['.env']);
});
