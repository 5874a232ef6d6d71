import { expect, test } from 'vitest';
import { compareIn } from '../bench/same/same.ts';
import { Fixture } from '../support/fixture.ts';

test('a test that only the sandbox fails is the one difference, and doctor names it', async () => {
  const original = new Fixture({
    'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
    'a.test.js': `const { describe, it } = require('node:test');
describe('settings', () => {
  it('are read', () => {});
  it('are saved', () => require('fs').writeFileSync(process.env.HOME + '/settings', ''));
  it.skip('are shared', () => {});
  it('are merged', () => { throw new Error('not yet'); });
});
`,
  });
  const { checks, named } = await compareIn(original.repo, { checks: [] });
  expect(checks).toMatchObject([
    { run: 'npm test', compared: '4 tests', differences: ['are saved: passed in the shell, failed under the kit'] },
  ]);
  expect(named).toEqual([expect.stringMatching(/Only in the sandbox does 1 test \(.*are saved\) fail.*EROFS/s)]);
});
