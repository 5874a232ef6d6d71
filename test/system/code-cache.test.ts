import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fixture, PACKAGE_ROOT } from '../support/fixture.ts';

const kit = (word) => `module.exports = { loop: () => console.log('${word}') };`;

test('cached code is never run for a script that has changed, even at the same length, or when it is damaged', async () => {
  const project = new Fixture({ 'lh/kit.cjs': kit('one'), '.git/lh/.keep': '' });
  copyFileSync(join(PACKAGE_ROOT, 'dist/hooks/loop.cjs'), project.path('lh/loop.cjs'));
  const start = async () => (await project.exec(['node', 'lh/loop.cjs'])).stdout;
  const cache = () => readFileSync(project.path('.git/lh/code-cache-loop'));

  expect(await start()).toBe('one');
  const first = cache();
  expect([await start(), cache()]).toEqual(['one', first]);
  project.write({ 'lh/kit.cjs': kit('two') });
  expect(await start()).toBe('two');
  project.write({ '.git/lh/code-cache-loop': cache().subarray(0, 70) });
  expect(await start()).toBe('two');
  expect(cache().length).toBeGreaterThan(70);
});

test('the cache takes in code that a later, longer start has compiled', async () => {
  const late = `function late() { ${Array.from({ length: 200 }, (_, n) => `globalThis.v${n} = ${n};`).join('')} }`;
  const loop = '() => process.argv[2] && setTimeout(late, 400)';
  const project = new Fixture({ 'lh/kit.cjs': `${late} module.exports = { loop: ${loop} };`, '.git/lh/.keep': '' });
  copyFileSync(join(PACKAGE_ROOT, 'dist/hooks/loop.cjs'), project.path('lh/loop.cjs'));
  const sizeAfter = async (...args) => {
    await project.exec(['node', 'lh/loop.cjs', ...args]);
    return readFileSync(project.path('.git/lh/code-cache-loop')).length;
  };
  const brief = await sizeAfter();
  const grown = await sizeAfter('late');
  expect(grown).toBeGreaterThan(brief);
  expect(await sizeAfter()).toBe(grown);
});
