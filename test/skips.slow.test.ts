// This project's own global set-up, in a Vitest of its own.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import config from '../vitest.config.ts';
import { Fixture, PACKAGE_ROOT } from './support/fixture.ts';

const SUITE = `test('runs', () => {});
test.skipIf(true)('lacks a program', () => {});
test('finds out late', ({ skip }) => skip());
describe.runIf(false)('a shell', () => test('quotes', () => {}));
describe.skip('powershell', () => test('is for Windows', () => {}));
`;

async function runWith(env) {
  const globalSetup = join(PACKAGE_ROOT, config.test.globalSetup);
  const own = { test: { globalSetup, projects: [{ test: { globals: true, pool: 'threads' } }] } };
  const project = new Fixture({ 'a.test.js': SUITE, 'vitest.config.mjs': `export default ${JSON.stringify(own)};` });
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), project.path('node_modules'));
  return project.exec(['vitest', 'run', '--reporter=dot', '--no-cache'], { env });
}

describe.runIf(process.platform === 'linux')('a skipped test', () => {
  test('fails the run in CI, by name, unless it is for another platform', async () => {
    const { exitCode, stderr } = await runWith({ CI: 'true' });
    expect([exitCode, stderr.match(/(?<=a\.test\.js > ).*/g)]).toEqual([
      1,
      ['lacks a program', 'finds out late', 'a shell > quotes'],
    ]);
  });

  test("is only skipped on a developer's machine", async () => {
    expect(await runWith({})).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('4 skipped') });
  });
});
