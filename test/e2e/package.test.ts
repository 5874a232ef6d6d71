// The packed tarball is in story.test.ts.
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { Fixture } from '../support/fixture.ts';
import { kit } from '../support/in-process.ts';
import { freshCopy } from '../support/package.ts';
import { scratch } from '../support/scratch.ts';
import { SHOP } from '../support/story.ts';

/** npm installs every dev dependency before it builds. These play no part in that, and take most of the time. */
const FOR_TESTS = [
  ...['@openai/codex', '@biomejs/biome', 'typescript', 'tsx', 'prettier', '@types/node', '@types/picomatch'],
  ...['@playwright/test', 'playwright-core', 'jest', 'mocha', 'vitest', 'fast-check'],
];

test('installing from a git URL builds the package, which is as old as its commit', { timeout: 400_000 }, async () => {
  const source = await freshCopy();
  await execa('npm', ['pkg', 'delete', ...FOR_TESTS.map((name) => `devDependencies.${name}`)], { cwd: source });
  const env = { GIT_COMMITTER_DATE: '2020-01-02T03:04:05Z' };
  const git = (...args: string[]) =>
    execa('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], { cwd: source, env });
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
  expect(project.read('.codex/lh/README.txt')).toContain(`${manifest.version}+20200102030405\n`);

  expect((await kit(project, ['init'])).stdout).toContain('update  .codex/lh/');
  expect(await project.kit(['init'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('is the older') });
});
