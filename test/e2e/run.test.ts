import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { processesOf } from '../support/processes.ts';
import { finish, judgement, MODELS, next, review, say, shell } from '../support/replies.ts';
import { manages, run } from '../support/runner.ts';
import { maker, meanwhile, occurrences, tiny } from '../support/tiny.ts';

const choice = ({ body }) => `${body.model} ${body.reasoning.effort}`;

test('each round has a fresh manager, each role its model, and a note reaches the next round once', async () => {
  const repo = await tiny({ review: 'final' }, { '.gitignore': 'node_modules\n' });
  const roleFile = '.codex/agents/lh_executor.toml';
  const role = `model = "${MODELS.v2}"\n${repo.read(roleFile)}`;
  repo.write({ [roleFile]: role });
  // Longer than one argument may be, with a dash first, and saved as Notepad does.
  const task = `- Make b and c, naïvely.\n${'Some more detail.\n'.repeat(8000)}The end.`;
  writeFileSync(join(repo.dir, 'my task.md'), `\ufeff${task.replaceAll('\n', '\r\n')}\r\n`);
  const note = '-Vital: use tabs';
  let commandLines = '';
  const leaveNote = async () => {
    commandLines = processesOf(repo)
      .map(({ command }) => command)
      .join('\n');
    await repo.kit(['note', note]);
    return say('Made it.');
  };
  const models = ['--effort', 'low', '--executor-model', MODELS.v1, '--executor-effort', 'high'];
  const result = await run(repo, ['--json', '--task', '@../my task.md', ...models, '--reviewer-effort', 'medium'], {
    config: { approval_policy: 'on-request' },
    tokens: ({ role }) => (role === 'root' ? 99 : 999),
    roots: [
      [shell('touch ../outside', { sandbox_permissions: 'require_escalated' }), ...manages('b', 'c'), say('PRIVATE')],
      manages('c'),
      [...manages('c'), ...finish('I cured cancer too.'), ...review()],
    ],
    children: [[shell('touch b'), leaveNote], [say('All done.')], maker('c'), [judgement('pass')]],
  });

  const { json, managers, children, requests } = result;
  expect(result.exitCode).toBe(0);
  expect(json.filter(({ type }) => type === 'round').map(({ verdict }) => verdict)).toEqual(['pass', 'fail', 'pass']);
  const tokens = requests.reduce((sum, { role }) => sum + (role === 'root' ? 100 : 1000), 0);
  expect(json.at(-1)).toMatchObject({ type: 'result', status: 'complete', tokens });
  expect(json.at(-1).summary).toMatch(/^Complete: checks passed after 3 rounds.*Round 1: Make b.*Round 3: Make c/s);
  expect(result.stdout).not.toContain('cancer');
  expect(await repo.status()).toMatchObject({ request: task, followUps: [] });

  expect(managers).toHaveLength(3);
  expect(managers[1].text).toContain('Make b and c, naïvely.');
  expect(managers[1].text).toContain('round 1: Make b');
  expect(managers[1].text).not.toContain('PRIVATE');
  expect(managers[2].text).toContain('Round 2 ended FAIL');

  expect(children.slice(0, 3).map(({ text }) => occurrences(text, note))).toEqual([0, 1, 0]);
  expect(managers.slice(1).map(({ text }) => occurrences(text, note))).toEqual([1, 0]);

  expect(new Set(managers.map(choice))).toEqual(new Set([`${MODELS.v2} low`]));
  expect(children.map(choice)).toEqual([...Array(3).fill(`${MODELS.v1} high`), `${MODELS.v2} medium`]);
  expect(repo.read(roleFile)).toBe(role);

  expect(commandLines).toContain('exec --json --sandbox workspace-write');
  expect(commandLines).not.toMatch(/dangerously|--trust|--approve/);
  expect(repo.exists('../outside')).toBe(false);
  expect(repo.exists('.git/lh/faults.jsonl')).toBe(false);
});

test('a run begun in plain codex takes an answer, and once complete a follow-up, on the same rounds', async () => {
  const repo = await tiny();
  await repo.kit(['note', 'Mind', 'the', 'gap']);
  const meddling = [];
  const meddle = async () => meddling.push(await repo.kit(['run', '--resume']));
  const plain = await repo.codex({
    root: [...manages('b', 'c'), next({ stop: 'ask', why: 'Which colour?' }), say('Which colour?')],
    children: [[maker('b')[0], meanwhile(meddle, say('Made b.'))]],
  });
  expect(meddling).toMatchObject([{ exitCode: 2, stderr: expect.stringContaining('running round 1') }]);
  expect(occurrences(plain.children[0], 'Mind the gap')).toBe(1);

  const mixed = await run(repo, ['--task', 'Something else']);
  expect(mixed).toMatchObject({ exitCode: 2, requests: [], stderr: expect.stringMatching(/--resume.*abandon/) });

  const lastMoment = async () => {
    await repo.kit(['note', 'Not so fast']);
    return say('Finished.');
  };
  const answered = await run(repo, ['--resume', '--task', 'Blue'], {
    roots: [[...manages('c'), finish()[0], lastMoment], finish()],
    children: [maker('c')],
  });
  expect(answered.exitCode).toBe(0);
  expect(answered.managers[0].text).toContain('Which colour?');
  expect(answered.children[0].text).not.toContain('Mind the gap');
  expect(answered.managers[1].text).toContain('Not so fast');
  expect(answered.stdout.match(/^.* tokens {2}Round.*/gm)).toEqual([
    expect.stringMatching(/^0:\d\d:\d\d +\d+ tokens {2}Round 2 PASS: Make c$/),
  ]);

  expect(await run(repo, ['--resume'])).toMatchObject({ exitCode: 0, requests: [] });

  const followed = await run(repo, ['--resume', '--task', '-V should make d'], {
    root: [...manages('d'), ...finish()],
    children: [maker('d')],
  });
  expect(followed.exitCode).toBe(0);
  expect(followed.managers[0].text).toContain('round 2: Make c');
  const status = await repo.status();
  expect(status).toMatchObject({
    status: 'complete',
    request: 'Do the task.',
    followUps: ['Blue', '-V should make d'],
  });
  expect(status.rounds.map(({ verdict }) => verdict)).toEqual(['pass', 'pass', 'pass']);

  await repo.kit(['prune', '--all']);
  expect(await run(repo, ['--resume', '--task', 'More'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('pruned'),
  });
});
