import { expect, test } from 'vitest';
import { finish, say } from '../support/replies.ts';
import { makes, manages, project, run } from '../support/runner.ts';

test('runs', async () => {
  const repo = await project();
  const result = await run(repo, ['--task', '-x go'], {
    roots: [
      [...manages('b', 'c'), say('Over.')],
      [...manages('c'), ...finish()],
    ],
    children: [makes('b'), makes('c')],
  });
  console.log(result.stdout, result.stderr);
  expect(result.exitCode).toBe(0);
});
