import { expect, test } from 'vitest';
import { interruption } from '../../src/journal/round-end.ts';
import { applyRollback, planRollback } from '../../src/recovery/rollback.ts';
import { RecordedRun } from '../support/recorded-run.ts';

test('a stopped round keeps its changes, apart from what the user or a later round does', async () => {
  const run = await RecordedRun.open();
  const diff = async (n) => (await run.fixture.kit(['diff', `${n}`])).stdout.match(/(?<=^\+\+\+ b\/).*/gm);
  const stopped = async (files) => {
    await run.start();
    run.fixture.write(files);
    await run.record(...interruption(run.state, 'it was stopped'));
  };
  await stopped({ a: 'a\n' });
  expect(await diff(1)).toEqual(['a']);
  await applyRollback(run.project, await planRollback(run.project));
  await stopped({ b: 'b\n' });
  await run.endTurn();
  run.fixture.write({ mine: 'mine\n' });
  expect([await diff(1), await diff(2)]).toEqual([['a'], ['b']]);

  await stopped({ c: 'c\n' });
  await run.round('pass', { d: 'd\n' });
  await run.endTurn();
  expect((await run.fixture.kit(['diff', '3'])).stderr).toContain('before its tree was saved');
});
