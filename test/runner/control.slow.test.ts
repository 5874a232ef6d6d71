import { once } from 'node:events';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { findRepository } from '../../src/git/repository.ts';
import { activeRunner, requestStop, stopRunner, takeLease } from '../../src/runner/control.ts';
import { Fixture, PACKAGE_ROOT } from '../support/fixture.ts';

const emptyProject = async () => ({ repo: await findRepository(new Fixture().repo) });

test('of runners that start together only one gets the worktree, and a stop reaches it with no signal', async () => {
  const project = await emptyProject();
  expect(requestStop(project)).toBeUndefined();
  const tries = await Promise.allSettled([takeLease(project), takeLease(project), takeLease(project)]);
  const leases = tries.flatMap(({ value }) => value ?? []);
  expect(leases).toHaveLength(1);
  expect(activeRunner(project)).toEqual({ pid: process.pid, startedAt: expect.any(String) });

  expect(requestStop(project).pid).toBe(process.pid);
  await once(leases[0].stopped, 'abort');
  leases[0].release();
  expect(activeRunner(project)).toBeNull();
});

test('a runner that ignores `stop` is ended by force, and holds the worktree no longer', async () => {
  const project = await emptyProject();
  const control = pathToFileURL(join(PACKAGE_ROOT, 'src/runner/control.ts'));
  const deaf = `import('${control}').then(({ takeLease }) => takeLease(${JSON.stringify(project)})).then(() => console.log('held'))`;
  const runner = execa(process.execPath, ['--import', 'tsx', '-e', deaf], { cwd: PACKAGE_ROOT, reject: false });
  onTestFinished(() => void runner.kill('SIGKILL'));
  await once(runner.stdout, 'data');

  expect(await stopRunner(project, 300)).toBe('forced');
  expect((await runner).signal).toBe('SIGKILL');
  expect(await stopRunner(project)).toBe('none');
  (await takeLease(project)).release();
});
