import { cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { Fixture, PACKAGE_ROOT } from '../support/fixture.ts';
import { scratch } from '../support/scratch.ts';
import { SHOP, STORY } from '../support/story.ts';

/** The project's own files in a folder of their own, as a fresh clone has them. */
async function freshCopy(): Promise<string> {
  const copy = scratch();
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: PACKAGE_ROOT,
  });
  for (const file of stdout.split('\0').filter((name) => name && existsSync(join(PACKAGE_ROOT, name)))) {
    cpSync(join(PACKAGE_ROOT, file), join(copy, file));
  }
  return copy;
}

test('the packed tarball installs with no dependency, and its hooks run the story once it is gone again', async () => {
  const shop = new Fixture(SHOP);
  const staged = await freshCopy();
  cpSync(join(PACKAGE_ROOT, 'dist'), join(staged, 'dist'), { recursive: true });
  // dist is built already, and `prepare` would need node_modules.
  await execa('npm', ['pkg', 'delete', 'scripts.prepare'], { cwd: staged });
  const tools = join(shop.dir, 'tools');
  mkdirSync(tools);
  await execa('npm', ['pack', '--pack-destination', shop.dir], { cwd: staged });
  const tarball = join(shop.dir, `${manifest.name}-${manifest.version}.tgz`);
  expect(await shop.exec(['npm', 'install', '--offline', '--prefix', tools, tarball])).toMatchObject({ exitCode: 0 });
  expect(readdirSync(join(tools, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual([manifest.name]);

  const init = await shop.exec([join(tools, 'node_modules/.bin', manifest.name), 'init', '--yes', '--trust']);
  expect(init).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('npm test') });
  shop.write({ '../tools': null });
  await shop.codex(STORY);
  expect(await shop.status()).toMatchObject({
    status: 'complete',
    rounds: [{ verdict: 'pass' }, { verdict: 'fail' }, { verdict: 'pass' }],
  });
});

test('installing from a git URL builds the package', { timeout: 400_000 }, async () => {
  const source = await freshCopy();
  const git = (...args: string[]) =>
    execa('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], { cwd: source });
  await git('init', '-q');
  await git('add', '-A');
  await git('commit', '-q', '-m', 'The project');

  // With the real home: npm takes the build's dependencies from its cache, which `npm ci` has filled.
  const tools = scratch();
  await execa('npm', ['install', '--prefer-offline', '--no-audit', '--prefix', tools, `git+file://${source}`], {
    cwd: tools,
  });
  const project = new Fixture(SHOP);
  project.cli = [join(tools, 'node_modules/.bin', manifest.name)];
  await project.init();
  expect((await project.kit(['verify'])).stdout).toContain('Checks passed');
});
