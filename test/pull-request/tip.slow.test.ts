// A branch is audited itself where it differs from the files that the checks ran with.
import { expect, test } from 'vitest';
import { kit } from '../support/in-process.ts';
import { DONE, plans, run } from '../support/scripted-run.ts';
import { contract, shop, turn } from '../support/shipping.ts';

const branch = (project, ...args) => kit(project, ['branch', 'work', '--no-sandbox', ...args]);

test("a branch that fails without the user's uncommitted file names it, and --include takes it in for good", async () => {
  const project = await shop(
    {},
    { '.gitignore': '.env\n' },
    { 'src/helper.js': '', 'notes.txt': 'mine', '.env': 'A=1' },
  );
  await turn(project, [[{ accept: ['node cart.js'] }, { 'cart.js': "require('./src/helper.js');" }]]);
  const failed = await branch(project);
  expect([failed.exitCode, failed.stdout]).toEqual([
    1,
    expect.stringMatching(/FAILS without them: accept r1.1.*--include src\/helper.js/),
  ]);
  expect((await kit(project, ['status'])).stdout).toContain('The branch FAILS');
  expect(await branch(project, '--include', '.env')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/\.env: the audited files have no such/),
  });

  const included = await kit(project, ['branch', 'work', '--no-sandbox', '--json', '--include', 'helper.js'], {
    cwd: project.path('src'),
  });
  expect([included.exitCode, JSON.parse(included.stdout)]).toMatchObject([
    0,
    { leftOut: ['notes.txt'], tip: { passed: true } },
  ]);
  const tip = project.git('rev-parse', 'work');
  await turn(project, [[{}, { b: 'b' }]], true);
  expect((await branch(project)).exitCode).toBe(0);
  expect([project.git('rev-parse', 'work~'), project.git('show', '--format=', '--name-only', tip)]).toEqual([
    tip,
    'src/helper.js',
  ]);
});

test('a branch that is the audited files is not audited again', async () => {
  const project = await shop({}, {});
  await turn(project, [[{}, { a: 'a' }]], true);
  expect(JSON.parse((await branch(project, '--json')).stdout)).not.toHaveProperty('tip');
});

const opening = plans(contract({ goal: 'The shop', done: ['true'] }));
const worktreeOf = (project) => ({ repo: `${project.repo}.worktrees/work`, env: project.env });

test("in a worktree, the user's edits between calls are a commit of their own", async () => {
  const project = await shop({}, {});
  await run(project, ['--worktree', 'work', '--task', 'Go', '--max-rounds', '1'], {
    manager: [opening],
    executor: ['touch a'],
  });
  project.write({ '../repo.worktrees/work/helper.js': '' });
  const scripts = {
    manager: [plans(contract({ accept: ['node b.js'] })), DONE],
    executor: [`echo "require('./helper.js')" > b.js`],
  };
  expect((await run(project, ['--worktree', 'work', '--resume'], scripts)).exitCode).toBe(0);
  project.write({ '../repo.worktrees/work/README.md': 'Better.\n' });
  await run(project, ['--worktree', 'work', '--resume', '--task', 'Look again'], { manager: [DONE] });
  expect(project.git('log', '--format=%s', '--name-only', 'main..work').split(/\n+/)).toEqual([
    ...['Edit by hand between rounds', 'README.md', 'Work', 'b.js'],
    ...['Edit by hand between rounds', 'helper.js', 'Work', 'a'],
  ]);
});

test('no view says complete while a passed round is not on the branch', async () => {
  const project = await shop({}, {});
  project.git('config', 'commit.gpgSign', 'true');
  project.git('config', 'gpg.program', 'false');
  const first = await run(project, ['--json', '--worktree', 'work', '--task', 'Go'], {
    manager: [opening, DONE],
    executor: ['touch a'],
  });
  expect([first.exitCode, first.json.at(-1)]).toMatchObject([
    1,
    { status: 'paused', summary: expect.stringMatching(/^NOT complete: the rounds are NOT all/) },
  ]);
  for (const view of ['status', 'report'])
    expect((await kit(worktreeOf(project), [view])).stdout).toMatch(/^(PAUSED|NOT complete)/);
  expect(
    project
      .read('../repo.worktrees/work/.lh-state/verified.md')
      .match(/^## .*/gm)
      .at(-1),
  ).toMatch(/Run paused/);

  project.git('config', 'commit.gpgSign', 'false');
  const second = await run(project, ['--json', '--worktree', 'work', '--resume']);
  expect([second.exitCode, second.json.at(-1).status, second.prompts.manager]).toEqual([0, 'complete', []]);
  expect(project.git('ls-tree', '--name-only', 'work', 'a')).toBe('a');
});
