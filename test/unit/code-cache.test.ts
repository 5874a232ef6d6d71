import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fixture, PACKAGE_ROOT } from '../support/fixture.ts';

const kit = (word) => `module.exports = { loop: () => console.log('${word}') };`;

test('cached code is never run for a script that has changed, even at the same length, or when it is damaged', async () => {
  const project = new Fixture({ 'lh/kit.cjs': kit('one'), '.git/lh/.keep': '' });
  copyFileSync(join(PACKAGE_ROOT, 'dist/hooks/loop.cjs'), project.path('lh/loop.cjs'));
  const start = async () => (await project.exec(['node', 'lh/loop.cjs'])).stdout;
  const cache = () => readFileSync(project.path('.git/lh/code-cache'));

  expect(await start()).toBe('one');
  const first = cache();
  expect([await start(), cache()]).toEqual(['one', first]);
  project.write({ 'lh/kit.cjs': kit('two') });
  expect(await start()).toBe('two');
  project.write({ '.git/lh/code-cache': cache().subarray(0, 70) });
  expect(await start()).toBe('two');
  expect(cache().length).toBeGreaterThan(70);
});
