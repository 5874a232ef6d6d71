// The machine sleeps for longer than each limit. As under a closed lid on Linux, only the time of day moves on;
// clock.test.ts has the sleep in which every clock does.
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { withAppServer } from '../../src/hosts/codex/app-server.ts';
import { awake } from '../../src/system/clock.ts';
import { enterEnvironment } from '../support/environment.ts';
import { Fixture } from '../support/fixture.ts';
import { finish, next, round, say, shell, wait, write } from '../support/replies.ts';
import { hang, maker, meanwhile, opening, tiny, until, verdicts } from '../support/tiny.ts';

const HOUR_MS = 3_600_000;

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true }));
afterEach(() => void vi.useRealTimers());

function closeLid() {
  awake.now();
  vi.setSystemTime(Date.now() + HOUR_MS);
  awake.now();
}

/** A wait that ends before the round does is repeated, as the manager is told to. */
const waitThen = (project, replies) =>
  Array(8).fill(async () =>
    (await verdicts(project)).includes('running') ? wait() : (replies.shift() ?? say('Done.')),
  );

test('an executor goes on after a sleep, and passes', async () => {
  const project = await tiny({ executor_timeout: 600 });
  await project.play({
    root: [...round(opening('a')), ...finish()],
    children: [[shell('true'), meanwhile(closeLid, write({ a: 'a' })), say('Made a.')]],
  });
  expect(await project.status()).toMatchObject({ status: 'complete', rounds: [{ verdict: 'pass' }] });
});

test('an executor that hangs still times out, in the time that it had left', async () => {
  const project = await tiny({ executor_timeout: 2 });
  await project.play({
    root: [...round(opening('a')), ...waitThen(project, [next({ stop: 'blocked' })])],
    children: [[meanwhile(closeLid, hang)]],
  });
  expect((await project.status()).rounds).toMatchObject([{ reasons: [expect.stringContaining('timed out')] }]);
});

test("a check is failed neither by its time-out nor by its runner's own", async () => {
  // It fails if it was running at the sleep, as it would under a runner that goes by the time of day.
  const run =
    'test ! -f a || test -f ../woke || { touch ../running; until test -f ../woke; do sleep 0.05; done; false; }';
  const project = await tiny({ checks: [{ run, timeout: 120 }] });
  const session = project.play({ root: [...round(opening('a')), ...finish()], children: [maker('a')] });
  await until(() => project.exists('../running'));
  closeLid();
  project.write({ '../woke': '' });
  await session;
  expect(await project.status()).toMatchObject({ status: 'complete', rounds: [{ verdict: 'pass', flags: [] }] });
});

test("Codex's app server is started again if it gave up on waking, and not otherwise", async () => {
  const project = new Fixture();
  const bin = join(project.dir, 'bin');
  mkdirSync(bin);
  // The real one fails so only if it is stopped just as it opens a database.
  const givesUp = 'test -f woke || { touch running; until test -f woke; do sleep 0.05; done; exit 1; }';
  writeFileSync(join(bin, 'codex'), `#!/bin/sh\n${givesUp}\nPATH=\${PATH#*:} exec codex "$@"\n`, { mode: 0o755 });
  onTestFinished(enterEnvironment({ ...project.env, PATH: bin + delimiter + project.env.PATH }));
  const start = async (whileRunning) => {
    const started = withAppServer(project.repo, async () => 'started').catch(({ message }) => message);
    await until(() => project.exists('running'));
    whileRunning();
    project.write({ woke: '' });
    return started.finally(() => project.write({ running: null, woke: null }));
  };
  expect(await start(() => {})).toContain('ended early');
  expect(await start(closeLid)).toBe('started');
});
