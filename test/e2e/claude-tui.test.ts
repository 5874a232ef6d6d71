import { describe, expect, test } from 'vitest';
import { hasClaude, inClaudeTui, tinyClaude } from '../support/claude.ts';
import { processesOf } from '../support/processes.ts';
import { finish, round, say, write } from '../support/replies.ts';
import { hasTmux } from '../support/terminal.ts';
import { hang, maker, opening, step, until, verdicts, when } from '../support/tiny.ts';

const childTurns = ({ requests }) => requests.filter(({ role }) => role === 'child').length;

describe.skipIf(!hasClaude || !hasTmux)("Claude Code's TUI", () => {
  test("Esc ends the round at once, with no failure counted, and later edits are the user's", async () => {
    const project = await tinyClaude({ max_failures: 1, locked: ['README.md'] });
    const script = {
      root: [...round(opening('a')), ...round(step('a')), ...finish()],
      children: [[write({ half: 'done' }), hang], maker('a')],
    };
    await inClaudeTui(project, script, async (tui, model) => {
      await tui.enter('Make a.');
      await until(() => childTurns(model) === 2);
      tui.press('Escape');
      await until(() => project.verified().includes('the user interrupted the turn'));
      project.write({ 'README.md': "The user's own edit.\n" });
      await tui.enter('Go on.');
      await tui.sees('Run complete');
      expect(tui.screen()).toContain('Round 2 PASS');
    });
    expect(await verdicts(project)).toEqual(['interrupted', 'pass']);
  });

  test('Esc during an audit ends its check and passes nothing; the next turn can', async () => {
    const project = await tinyClaude({ max_failures: 1 });
    const sleeping = () => processesOf(project).some(({ command }) => command.startsWith('sleep 986'));
    const script = {
      root: [...round(opening('a', { accept: ['test -f a && sleep 986'] })), ...round(step('a')), ...finish()],
      children: [maker('a'), [say('It was there.')]],
    };
    await inClaudeTui(project, script, async (tui) => {
      await tui.enter('Make a.');
      await until(sleeping);
      tui.press('Escape');
      await until(() => !sleeping() && project.verified().includes('the user interrupted the turn'));
      await tui.enter('Go on.');
      await tui.sees('Run complete');
    });
    expect(await verdicts(project)).toEqual(['interrupted', 'pass']);
  });

  test('an executor that the user sends to the background is audited, and the run still meets its gate', async () => {
    const project = await tinyClaude();
    let released = false;
    const script = {
      root: [...round(opening('a')), say('It is at work.'), say('It has passed.')],
      children: [[when(() => released, write({ a: 'a' })), say('Made a.')]],
    };
    await inClaudeTui(project, script, async (tui, model) => {
      await tui.enter('Make a.');
      await until(() => childTurns(model) === 1);
      await tui.sees(/ctrl\+b/);
      tui.press('C-b');
      await tui.sees('It is at work.');
      await tui.sees(/Waiting for 1 background agent/);
      expect(await verdicts(project)).toEqual(['running']);
      released = true;
      await tui.sees('Run complete');
      expect(model.requests.at(-1).text).toMatch(/works in the background.*\[lh\] Round 1: PASS/s);
    });
    expect(await project.status()).toMatchObject({ status: 'complete', request: 'Make a.', followUps: [] });
  });
});
