import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claude, hasClaude, tinyClaude } from '../support/claude.ts';
import { kill, processesOf } from '../support/processes.ts';
import { finish, next, REFUSED, say } from '../support/replies.ts';
import { manages, run, startRun } from '../support/runner.ts';
import { hang, maker, meanwhile, tiny, until } from '../support/tiny.ts';

/** The notifier adds what it gets to a file in its working folder, and then does `more`. */
async function notifying(more = '', install = tiny) {
  const repo = await install();
  repo.write({ '.codex/lh.toml': `notify = ["sh", "-c", "cat >> told.jsonl; ${more}"]\n` });
  const file = join(repo.home, 'told.jsonl');
  const told = () =>
    existsSync(file)
      ? readFileSync(file, 'utf8')
          .split('\n')
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : [];
  const allEnd = () => until(() => processesOf(repo).length === 0);
  return { repo, told, allEnd };
}

test('`run` notifies once for each call, also when it is killed, and a failed notifier hides nothing', async () => {
  const { repo, told, allEnd } = await notifying('echo no route >&2; exit 3');
  const killed = await startRun(repo, ['--task', 'Make b'], { root: manages('b', 'b'), children: [[hang]] });
  await until(() => killed.requests.some(({ role }) => role === 'child'));
  killed.child.kill('SIGKILL');
  await allEnd();
  expect(told()).toMatchObject([
    { type: 'result', status: 'open', cause: 'killed', run: { rounds: [{ verdict: 'interrupted' }] } },
  ]);

  const done = await run(repo, ['--json', '--resume'], {
    root: [...manages('b'), ...finish()],
    children: [maker('b')],
  });
  expect(done.exitCode).toBe(0);
  await run(repo, ['--resume']);
  await allEnd();
  expect(told().slice(1)).toEqual([done.json.at(-1)]);
  expect(repo.read('.git/lh/faults.jsonl')).toContain('sh ended with exit code 3: no route');
});

test('a notifier that hangs does not hold `run` up', async () => {
  const { repo, told, allEnd } = await notifying('until test -f go; do sleep 0.1; done; cat told.jsonl >> after');
  expect((await run(repo, ['--task', 'Make b'], { root: [REFUSED.noQuota] })).exitCode).toBe(1);
  await until(() => told().length === 1);
  await repo.exec(['touch', join(repo.home, 'go')]);
  await allEnd();
  expect(JSON.parse(readFileSync(join(repo.home, 'after'), 'utf8'))).toMatchObject({
    status: 'not-started',
    cause: 'failed',
  });
});

test('plain codex notifies of a pause, a failed manager, a killed Codex and the completion, and of nothing else', async () => {
  const { repo, told, allEnd } = await notifying();
  const session = async (script) => {
    await repo.codex(script);
    await allEnd();
  };
  await session({ root: [...manages('b', 'b'), next({ stop: 'ask', why: 'Which colour?' })], children: [maker('b')] });
  await session({ root: [REFUSED.usageLimit(3600)] });
  await session({ root: [say('That was only a question.')] });
  const killCodex = () => kill(processesOf(repo).filter(({ command }) => /codex exec /.test(command)));
  await session({ root: [meanwhile(killCodex, hang)] });
  await session({ root: finish() });
  await session({ root: [say('Hello.')] });
  expect(told()).toMatchObject([
    { status: 'paused', cause: 'settled', summary: expect.stringContaining('Which colour?'), folder: repo.repo },
    { status: 'open', cause: 'failed', summary: expect.stringContaining('usage limit') },
    { status: 'open', cause: 'killed' },
    { status: 'complete', cause: 'settled', tokens: expect.any(Number) },
  ]);
});

test.skipIf(!hasClaude)('Claude Code notifies of a pause, a failed manager and the completion', async () => {
  const { repo, told, allEnd } = await notifying('', tinyClaude);
  for (const script of [
    { root: [...manages('b', 'b'), next({ stop: 'ask', why: 'Which colour?' })], children: [maker('b')] },
    { root: [REFUSED.rateLimit] },
    { root: [say('That was only a question.')] },
    { root: finish() },
  ]) {
    await claude(repo, script);
    await allEnd();
  }
  expect(told()).toMatchObject([
    { status: 'paused', cause: 'settled' },
    { status: 'open', cause: 'failed', summary: expect.stringContaining('429') },
    { status: 'complete', cause: 'settled' },
  ]);
});
