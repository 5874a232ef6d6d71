import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { has } from '../support/bench.ts';
import { finish, round, say, shell } from '../support/replies.ts';
import { manages, run, startRun } from '../support/runner.ts';
import { contents } from '../support/setup.ts';
import { hang, maker, opening, tiny, until } from '../support/tiny.ts';

const TEST = `node -e "process.exit(require('dep') + require('own') === 'dep new' ? 0 : 1)"`;

test("a run in a worktree has its own dependencies, is steered from the user's checkout, and leaves that alone", async () => {
  const repo = await tiny(
    {},
    { '.gitignore': 'node_modules\n.env\n', 'packages/own/index.js': "module.exports = 'old';\n" },
  );
  repo.write({
    'node_modules/dep/index.js': "module.exports = 'dep ';\n",
    '.env': 'A=1\n',
    'README.md': 'Half an edit',
  });
  symlinkSync(repo.path('packages/own'), repo.path('node_modules/own'));
  mkdirSync(repo.path('.git/lh/temporary'), { recursive: true, mode: 0o700 });
  const state = () => [contents(repo.repo), repo.git('status', '--porcelain'), repo.git('rev-parse', 'HEAD')];
  const before = state();
  const name = ['--worktree', 'night/one'];
  const edits = `echo "module.exports = 'new';" > packages/own/index.js; touch node_modules/dep/mine ${repo.path('mine')}`;

  const first = await startRun(repo, [...name, '--task', 'Renew it'], {
    roots: [round(opening('b', { step: 'Renew own', accept: [{ run: `test -f .env && ${TEST}` }] })), manages('b')],
    children: [[shell(edits), say('Done.')], [hang]],
  });
  await until(() => first.requests.some(({ role, index }) => role === 'child' && index === 1));
  expect((await repo.kit(['status'])).stdout).toMatch(
    /OPEN +night\/one: Make the files \(1 of 2 rounds passed\)\n +an executor is at work/,
  );
  await repo.kit(['note', ...name, 'Keep it short']);
  expect((await repo.kit(['stop', ...name])).stdout).toContain('run --worktree night/one --resume');
  const { stdout } = await first.ended;
  expect(stdout).toContain('The worktree lacks what you have not committed: README.md.');
  expect(stdout).toContain('The branch night/one has 1 commit');

  const second = await run(repo, ['--json', ...name, '--resume'], {
    root: [...manages('b'), ...finish()],
    children: [maker('b')],
  });
  expect(second.exitCode).toBe(0);
  expect(second.children[0].text).toContain('Keep it short');
  expect(second.json.at(-1).branch.commits).toHaveLength(2);
  expect(repo.git('log', '--format=%s', 'main..night/one')).toBe('Make b\nRenew own');
  expect(repo.git('diff', '--name-only', 'main', 'night/one')).toBe('b\npackages/own/index.js');
  expect(state()).toEqual(before);
  expect(JSON.parse((await repo.kit(['status', '--json'])).stdout)).toMatchObject({
    run: null,
    worktrees: [{ name: 'night/one', folder: `${repo.repo}.worktrees/night-one`, run: { status: 'complete' } }],
  });
});

test('a `setup` that fails keeps the task, runs again once mended, and never after an agent has been there', async () => {
  const repo = await tiny({}, { '.gitignore': 'node_modules\n' });
  repo.write({ 'node_modules/dep/index.js': '', '.codex/lh.toml': 'setup = "echo no registry; exit 4"\n' });
  const failed = await run(repo, ['--worktree', 'a', '--task', 'Make b']);
  expect(failed).toMatchObject({ exitCode: 1, requests: [] });
  expect(failed.stdout).toMatch(/NOT started: `setup`.*exit code 4: .*no registry.*run --worktree a --resume/s);

  repo.write({ '.codex/lh.toml': `setup = 'mkdir -p node_modules && echo "$LH_CHECKOUT" >> node_modules/made'\n` });
  const asked = await run(repo, ['--worktree', 'a', '--resume'], { root: [say('Which b?')] });
  expect(asked.managers[0].text).toContain('Make b');
  await run(repo, ['--worktree', 'a', '--resume'], { root: [say('Which b?')] });
  const modules = join(`${repo.repo}.worktrees`, 'a/node_modules');
  expect(readFileSync(join(modules, 'made'), 'utf8')).toBe(`${repo.repo}\n`);
  expect(existsSync(join(modules, 'dep'))).toBe(false);

  const refusals = [
    [['run', '--worktree', 'main', '--task', 'Go'], /branch main already/],
    [['run', '--worktree', '../up', '--task', 'Go'], /no name that git allows/],
    [['run', '--worktree', 'b', '--resume'], /no worktree "b". There are: a/],
    [['log', '--worktree', 'b'], /no worktree "b"/],
  ];
  for (const [args, mend] of refusals) {
    expect(await repo.kit(args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(mend) });
  }
  expect(repo.git('branch', '--format=%(refname:short)')).toBe('a\nmain');
});

test.skipIf(!has('git-lfs'))('git-lfs: a file that a round rewrites in a worktree is committed whole', async () => {
  const repo = await tiny();
  repo.git('lfs', 'install');
  repo.write({ '.gitattributes': '*.bin filter=lfs -text\n', 'a.bin': 'old' });
  repo.commit();
  const { exitCode, json } = await run(repo, ['--json', '--worktree', 'w', '--task', 'Make b'], {
    root: [...round(opening('b')), ...finish()],
    children: [[shell('touch b; head -c 300000 /dev/zero > a.bin'), say('Done.')]],
  });
  expect(exitCode).toBe(0);
  expect(json.at(-1).branch.leftOut).toEqual([]);
  expect(repo.git('cat-file', '--filters', 'w:a.bin')).toHaveLength(300_000);
  expect(repo.git('-C', json.at(-1).folder, 'status', '--porcelain')).toBe('');
});
