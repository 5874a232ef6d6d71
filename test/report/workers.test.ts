import { expect, test } from 'vitest';
import { reportText } from '../../src/pull-request/report.ts';
import { reportOf } from '../../src/report/run.ts';
import { Fixture } from '../support/fixture.ts';
import { kit } from '../support/in-process.ts';
import { sketchRun, used } from '../support/sketched-run.ts';

const CODEX = { agent: 'codex', model: 'gpt-a' };
const OPENCODE = { agent: 'opencode', model: 'local/b' };
const CLAUDE = { agent: 'claude', model: 'claude-c' };

async function sketched() {
  const fixture = new Fixture();
  const run = await sketchRun(fixture);
  const named = () =>
    run.store.memory(run.id).match(/(?<=^## Agents.*) \d+|^- (Manager|Executor|Reviewer): .*/gm) ?? [];
  const printed = async (...args) => `${(await kit(fixture, args)).stdout}\n`;
  return { ...run, named, printed, report: () => reportOf(run.store.history(run.id)) };
}

test('each round and review has its own workers, and a model that is told late counts for the whole turn', async () => {
  const run = await sketched();
  await run.record(used('manager', 1, { agent: 'codex' }, 'first'));
  await run.rounds({ by: OPENCODE }, { by: { agent: 'deepseek' } }, { by: OPENCODE });
  await run.review({ verdict: 'unreviewed' });
  await run.review({ verdict: 'fail', by: CLAUDE });
  await run.record(used('manager', null, CODEX, 'first'));

  const { agents, rounds, reviews } = run.report();
  expect(agents).toEqual({ manager: [CODEX], executor: [OPENCODE, { agent: 'deepseek' }], reviewer: [CLAUDE] });
  expect(rounds[0].agents).toEqual({ manager: [CODEX], executor: [OPENCODE], reviewer: [] });
  expect(reviews.map(({ by }) => by)).toEqual([null, CLAUDE]);
  expect(reportText(run.report())).toContain(
    [
      '- Manager: Codex (`gpt-a`)',
      '- Executor: OpenCode (`local/b`), in rounds 1, 3',
      '- Executor: DeepSeek Harness, in round 2',
      '- Reviewer: Claude Code (`claude-c`)',
    ].join('\n'),
  );
  expect(await run.printed('status')).toMatch(
    /Step 2\n +by DeepSeek Harness\n.*; reviewer: Claude Code \(claude-c\)\n/s,
  );
  expect(await run.printed('log')).toContain('- Executor: OpenCode (local/b), in rounds 1, 3\n');
  expect(await run.printed('log', '2')).toContain('Manager: Codex; executor: DeepSeek Harness\n');
});

test("an executor that left no reading is its session's own, but under `run` is not guessed at", async () => {
  const run = await sketched();
  await run.rounds({}, { turn: { agent: 'claude' } }, { turn: { unattended: true } }, { turn: { unattended: true } });
  await run.record(used('executor', 4, undefined));
  const [codex, claude] = [[{ agent: 'codex' }], [{ agent: 'claude' }]];
  expect(run.report().rounds.map(({ agents }) => [agents.manager, agents.executor])).toEqual([
    [codex, codex],
    [claude, claude],
    [codex, []],
    [codex, codex],
  ]);
});

test('verified.md names nobody while Codex does all, and after that only a role that changes hands', async () => {
  const run = await sketched();
  await run.record(used('manager', 1, CODEX));
  await run.rounds({ by: CODEX }, { by: { agent: 'codex', model: 'stronger' } });
  expect(run.store.memory(run.id)).not.toMatch(/Agents|gpt-a|stronger/);

  await run.rounds({ by: OPENCODE }, { by: OPENCODE });
  const helper = { ...used('manager', 4, { agent: 'codex', model: 'small' }), seconds: 0 };
  await run.record(helper, used('manager', 5, CODEX));
  await run.rounds({ by: { agent: 'opencode' } }, { by: CODEX });
  expect(run.named()).toEqual([
    ...[' 3', '- Manager: Codex (`gpt-a`)', '- Executor: OpenCode (`local/b`)'],
    ...[' 6', '- Executor: Codex (`gpt-a`)'],
  ]);
});

test('a name from outside stays text, on one line of a bounded length', async () => {
  const run = await sketched();
  const text = `\u001b[2J@me\n## Run complete <b>\`${'x'.repeat(5000)}`;
  await run.rounds({ by: { agent: text, model: text } });
  const [memory, report] = [run.store.memory(run.id), reportText(run.report())];
  for (const shown of [memory, report, await run.printed('status'), await run.printed('log', '1')]) {
    expect(shown).toContain('@me');
    expect(shown).not.toMatch(/^## Run complete|\[2J|x{100}/m);
  }
  expect(memory).toMatch(/^- Executor: @me ## Run complete \\<b>\\`x+… \(`` @me ## Run complete <b>`x+… ``\)$/m);
  expect(report).toContain('- Executor: `@me` `##` Run complete ');
});
