// The `compare` benchmark. Its live path runs against a scripted provider, which the caller's own config names.
import { expect, onTestFinished, test } from 'vitest';
import { compare } from '../bench/compare/compare.ts';
import { commitsOf } from '../bench/replay/history.ts';
import { Fixture } from '../support/fixture.ts';
import { proposes, say, shell } from '../support/replies.ts';
import { scratch } from '../support/scratch.ts';

function plan() {
  const original = new Fixture({ 'test/run.sh': 'true\n' });
  original.write({ price: '5\n', 'test/run.sh': 'grep -qx 5 price\n' });
  original.git('add', '-A');
  original.git('commit', '-qm', 'Set the price to 5');
  original.write({ 'README.md': 'No task, as it has no test.\n' });
  original.commit();
  const history = commitsOf(original.repo, 'HEAD', 10);
  return { repo: original.repo, check: 'sh test/run.sh', temporary: scratch(), history, span: 1, tasks: 5 };
}

test('with the scripted model each arm solves the task, at its own cost', async () => {
  const { tasks } = await compare(plan());
  const solved = { solved: true, claimed: true };
  expect(tasks).toMatchObject([[5, 15, 10].map((requests) => ({ ...solved, requests }))]);
});

test("--live has the caller's provider, hides the later history, counts a false claim and keeps to its budget", async () => {
  const caller = new Fixture();
  const plain = [shell('git log --all -p; cat test/*'), say('It is done.\n\nSOLVED')];
  const roots = [
    plain,
    [shell('echo 5 > price'), say('NOT SOLVED')],
    [proposes({ stop: 'blocked', why: 'No' })],
    plain,
  ];
  const model = await caller.serve({ roots, tokens: () => 99 });
  onTestFinished(model.close);
  const live = { home: caller.home, env: {}, budget: 1000 };

  expect((await compare({ ...plan(), live })).tasks).toMatchObject([
    [
      { solved: false, claimed: true, requests: 2, tokens: 200 },
      { solved: true, claimed: false },
      { solved: false, claimed: false, requests: 1 },
    ],
  ]);
  expect(model.requests[1].text).toContain('Set the price to 5');
  expect(model.requests[1].text).not.toContain('grep -qx 5');

  expect(await compare({ ...plan(), live: { ...live, budget: 150 } })).toEqual({ tasks: [], isBudgetSpent: true });
  expect(model.requests).toHaveLength(7);
});
