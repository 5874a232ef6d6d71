// `init` finds the policy's `build` by trying.
import { expect, test } from 'vitest';
import { readPolicy } from '../../src/config/policy.ts';
import { Fixture } from '../support/fixture.ts';
import { kit } from '../support/in-process.ts';

const scripts = { build: 'mkdir -p dist && cp rate.js dist && cp rate.js built.js', test: 'node check.js' };

test.each([
  ['needs dist, which is there', 'dist/rate.js', true, 'npm run build'],
  ['needs dist, which is not', 'dist/rate.js', false, 'npm run build'],
  ['needs a single file that the build makes', 'built.js', true, 'npm run build'],
  ['needs only the source', 'rate.js', true, undefined],
])('a check that %s', async (_, needed, isBuilt, build) => {
  const files = { '.gitignore': 'dist\nbuilt.js\n', 'package.json': JSON.stringify({ scripts }), 'rate.js': '' };
  const project = new Fixture({
    ...files,
    'check.js': `require('./${needed}');`,
    ...(isBuilt && { 'dist/rate.js': '', 'built.js': '' }),
  });
  const { stdout } = await kit(project, ['init', '--yes', '--trust']);
  expect([readPolicy(project.repo).policy.build, project.exists('dist')]).toEqual([build, isBuilt]);
  expect(stdout).toMatch(/`npm test` pass/);
  expect((await kit(project, ['uninstall', '--yes'])).stdout).not.toContain('AGENTS-section');
  expect([project.git('status', '--porcelain'), project.exists('.git/lh')]).toEqual(['', false]);
});
