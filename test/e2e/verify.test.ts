import { expect, test } from 'vitest';
import { tiny } from '../support/tiny.ts';

test("in a clone with no run, verify runs the policy's checks in the sandbox", async () => {
  const project = await tiny();
  expect(await project.kit(['verify'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('nothing to verify'),
  });
  project.setPolicy({ checks: ['test -f README.md'] });
  expect((await project.kit(['verify'])).exitCode).toBe(0);
  project.setPolicy({ checks: ['touch ../outside'] });
  expect((await project.kit(['verify'])).exitCode).toBe(1);
  expect(project.exists('../outside')).toBe(false);
  expect((await project.kit(['verify', '--no-sandbox'])).exitCode).toBe(0);
});
