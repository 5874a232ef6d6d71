import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { interruption } from '../../src/journal/round-end.ts';
import { findProject } from '../../src/project/project.ts';
import { leaseFile } from '../../src/project/runner-files.ts';
import { currentReport } from '../../src/recovery/current-report.ts';
import { closeDeadRound } from '../../src/recovery/dead-rounds.ts';
import { applyRollback, planRollback } from '../../src/recovery/rollback.ts';
import { Fixture } from '../support/fixture.ts';
import { kit } from '../support/in-process.ts';
import { RecordedRun } from '../support/recorded-run.ts';
import { sketchRun } from '../support/sketched-run.ts';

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

test('a round that was killed ends at its last sign of life, in time and in files, before and after a hook finds it', async () => {
  const fixture = new Fixture({ theirs: 't\n' });
  const run = await sketchRun(fixture);
  const project = await findProject(fixture.repo);
  await run.start({ turn: { unattended: true, host: { pid: spawnSync('true').pid } } });
  fixture.write({ agents: 'a\n', '.git/lh/runner/lease.json': '{}' });
  const lastSeen = statSync(leaseFile(project)).mtime.getTime();
  await sleep(400);
  fixture.write({ mine: 'mine\n', theirs: null });

  for (const _ of ['unrecorded', 'recorded']) {
    const { verdict, endedAt } = currentReport(project, run.id).rounds[0];
    expect([verdict, Math.abs(Date.parse(endedAt) - lastSeen) <= 1]).toEqual(['interrupted', true]);
    expect((await kit(fixture, ['diff', '1'])).stdout.match(/^diff .*/gm)).toEqual(['diff --git a/agents b/agents']);
    await closeDeadRound(project);
  }
  fixture.write({ agents: 'edited\n' });
  expect((await kit(fixture, ['diff', '1'])).stdout).toMatch(/^\+a$/m);
});
