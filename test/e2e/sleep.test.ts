// Every process is stopped for longer than each limit. The cases run side by side, since they mostly wait.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { processesOf, sleepFor } from '../support/processes.ts';
import { finish, next, round, say, wait, write } from '../support/replies.ts';
import { userConfig } from '../support/setup.ts';
import { hang, maker, meanwhile, opening, tiny, until, verdicts } from '../support/tiny.ts';

const LIMIT = 24;
const closeLid = (project) => sleepFor(project, (LIMIT + 1) * 1000);

/** Codex's own timer ends a wait at waking, and the manager is told to wait again. */
const waitThen = (project, replies) =>
  Array(8).fill(async () =>
    (await verdicts(project)).includes('running') ? wait() : (replies.shift() ?? say('Done.')),
  );

describe.skipIf(process.platform !== 'linux').concurrent('after a sleep', () => {
  test('an executor in plain `codex` goes on, and passes', async ({ expect }) => {
    const project = await tiny({ executor_timeout: LIMIT });
    await project.codex({
      root: [...round(opening('a')), ...waitThen(project, finish())],
      children: [[meanwhile(() => closeLid(project), write({ a: 'a' })), say('Made a.')]],
    });
    expect(await project.status()).toMatchObject({ status: 'complete', rounds: [{ verdict: 'pass' }] });
  });

  test('an executor that hangs still times out, in the time that it had left', async ({ expect }) => {
    const project = await tiny({ executor_timeout: 8 });
    await project.codex({
      root: [...round(opening('a')), ...waitThen(project, [next({ stop: 'blocked' })])],
      children: [[meanwhile(() => sleepFor(project, 9000), hang)]],
    });
    expect((await project.status()).rounds).toMatchObject([{ reasons: [expect.stringContaining('timed out')] }]);
  });

  test("a check is failed neither by its time-out nor by its runner's own", async ({ expect }) => {
    const run = `if test -f a; then timeout ${LIMIT} sh -c 'sleep 2.25; sleep 1'; fi`;
    const project = await tiny({ checks: [{ run, timeout: LIMIT }] });
    const root = [...round(opening('a')), ...waitThen(project, finish())];
    const session = project.codex({ root, children: [maker('a')] });
    await until(() => processesOf(project).some(({ command }) => command.startsWith('sleep 2.25')));
    await closeLid(project);
    await session;
    expect(await project.status()).toMatchObject({ status: 'complete', rounds: [{ verdict: 'pass', flags: [] }] });
  });

  test('`run` has counted none of it against its manager, or in its own time', async ({ expect }) => {
    const project = await tiny();
    const [first, ...rest] = [...round(opening('a')), ...finish()];
    const root = [meanwhile(() => closeLid(project), first), ...rest];
    const model = await project.serve({ root, children: [maker('a')] });
    const began = performance.now();
    const { stdout } = await project.kit(['run', '--task', 'Make a.', '--json', '--manager-timeout', String(LIMIT)]);
    model.close();
    const lines = stdout.split('\n').map((line) => JSON.parse(line));
    expect(lines.filter(({ type }) => type === 'retry')).toEqual([]);
    expect(lines.at(-1).status).toBe('complete');
    expect(lines.at(-1).seconds).toBeLessThan((performance.now() - began) / 1000 - LIMIT + 1);
  });

  test('`uninstall` starts Codex again if that gave up on waking, and takes its trust out', async ({ expect }) => {
    const project = await tiny();
    const bin = join(project.dir, 'bin');
    mkdirSync(bin);
    // The second start edits the trust. The real one fails so only if it is stopped just as it opens a database.
    const givesUp = `echo >>"$0.n"; [ $(wc -l <"$0.n") != 2 ] || { kill -STOP $PPID; sleep 7; kill -CONT $PPID; exit 1; }`;
    writeFileSync(join(bin, 'codex'), `#!/bin/sh\n${givesUp}\nPATH=\${PATH#*:} exec codex "$@"\n`, { mode: 0o755 });
    expect(userConfig(project)).toContain('trusted_hash');
    await project.kit(['uninstall', '--yes'], { env: { PATH: `${bin}:${project.env.PATH}` } });
    expect(userConfig(project)).not.toContain('trusted_hash');
  });
});
