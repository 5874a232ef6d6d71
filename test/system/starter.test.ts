import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { starter } from '../../src/system/starter.ts';
import { scratch } from '../support/scratch.ts';

test('a message names a command that works where the user is, and `npx` only where it would fetch nothing', () => {
  const top = scratch();
  const made = (path) => {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), '');
    return dirname(join(top, path));
  };
  const [global, local, cached] = ['lib', 'shop', 'cache'].map((folder) =>
    made(`${folder}/node_modules/lh-codex-kit/dist/install.js`),
  );
  const [copy, bin, cwd] = [made('shop/.codex/lh/cli'), made('bin/other'), made('shop/src/a.js')];
  symlinkSync(join(global, 'install.js'), join(bin, 'lh-codex-kit'));

  expect([global, local, cached, copy].map((dist) => starter(dist, cwd, [bin]))).toEqual([
    'lh-codex-kit',
    'npx lh-codex-kit',
    'node ../.codex/lh/cli',
    'node ../.codex/lh/cli',
  ]);
  expect(starter(cached, cwd, [bin], true)).toMatch(/^node .*cache\/node_modules\/lh-codex-kit\/dist\/install\.js'?$/);
});
