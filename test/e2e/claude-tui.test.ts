import { expect, test } from 'vitest';
import { hasClaude, inClaudeTui, tinyClaude } from '../support/claude.ts';
import { processesOf } from '../support/processes.ts';
import { round, say, write } from '../support/replies.ts';
import { hasTmux } from '../support/terminal.ts';
import { hang, maker, opening, step, until, verdicts, when } from '../support/tiny.ts';

test.skipIf(!hasClaude || !hasTmux)(
  "in Claude Code's TUI, Esc ends a round or its audit at once, and an executor in the background is still audited",
  async () => {
    const project = await tinyClaude({ max_failures: 1, locked: ['README.md'] });
    const sleeping = () => processesOf(project).some(({ command }) => command.startsWith('sleep 986'));
    const isOnRecord = (n) => project.verified().split('the user interrupted the turn').length > n;
    let released = false;
    const script = {
      root: [
        ...round(opening('a', {}, 'b')),
        ...round(step('a', { accept: ['test -f a && sleep 986'] })),
        ...[...round(step('b')), say('It is at work.'), say('It has passed.')],
      ],
      children: [
        [write({ half: 'done' }), hang],
        maker('a'),
        [when(() => released, write({ b: 'b' })), say('Made b.')],
      ],
    };
    await inClaudeTui(project, script, async (tui, { requests }) => {
      const asked = (child, turn) =>
        requests.some((one) => one.role === 'child' && one.index === child && one.turn === turn);
      await tui.enter('Make a and b.');
      await until(() => asked(0, 1));
      tui.press('Escape');
      await until(() => isOnRecord(1));
      // An agent's edit of this file would fail the last round.
      project.write({ 'README.md': "The user's own edit.\n" });

      await tui.enter('Go on.');
      await until(sleeping);
      tui.press('Escape');
      await until(() => !sleeping() && isOnRecord(2));

      await tui.enter('Once more.');
      await until(() => asked(2, 0));
      await tui.sees(/ctrl\+b/);
      tui.press('C-b');
      await tui.sees('It is at work.');
      await tui.sees(/Waiting for 1 background agent/);
      expect((await verdicts(project)).at(-1)).toBe('running');
      released = true;
      await tui.sees('Run complete');
      expect(tui.screen()).toContain('Round 3 PASS');
      expect(requests.at(-1).text).toMatch(/works in the background.*\[lh\] Round 3: PASS/s);
    });
    expect(await verdicts(project)).toEqual(['interrupted', 'interrupted', 'pass']);
    const { status, request, followUps } = await project.status();
    expect([status, request]).toEqual(['complete', 'Make a and b.']);
    // The notice of the agent's end comes as a prompt, and is not the user's word.
    expect(JSON.stringify(followUps)).not.toMatch(/task-notification|Made b/);
  },
);
