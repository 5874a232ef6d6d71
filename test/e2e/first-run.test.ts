import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { blocksIn, showing, unwrapped } from '../support/manual.ts';
import { contents } from '../support/setup.ts';
import { DEMO, REQUEST, SHOP } from '../support/story.ts';
import { hasTmux, openTerminal } from '../support/terminal.ts';

function terminalIn(fixture) {
  const bin = join(fixture.dir, 'bin');
  mkdirSync(bin);
  symlinkSync(fixture.cli[1], join(bin, 'lh-codex-kit'));
  fixture.env.PATH = bin + delimiter + fixture.env.PATH;
  const terminal = openTerminal(fixture);
  onTestFinished(() => void terminal.close());
  const answer = async (question, key = 'Enter') => {
    await terminal.sees(question);
    terminal.press(key);
  };
  return { ...terminal, answer };
}

test.skipIf(!hasTmux)(
  'in tmux, a new user cancels init, answers it, types `codex`, and sees the whole story',
  async () => {
    const shop = new Fixture(SHOP, 'shop').throughNpm();
    // The TUI's background server would outlive the test, and looks for updates.
    const features = { plugins: false, apps: false, daemon_auto_start: false };
    const model = await shop.serve({ ...DEMO, config: { features } });
    onTestFinished(model.close);
    const terminal = terminalIn(shop);

    const before = contents(shop.repo);
    await terminal.enter('lh-codex-kit init --yes');
    await terminal.answer('Trust this project', 'C-c');
    await terminal.sees('Nothing was changed');
    expect(contents(shop.repo)).toEqual(before);

    shop.git('init', '-q', '../empty');
    await terminal.enter('(cd ../empty; lh-codex-kit init --no-trust --no-trial --executor-effort low)');
    await terminal.sees('No checks were found');
    await terminal.enter('make it');
    await terminal.sees('Nothing will run yet');
    expect(shop.read('../empty/AGENTS.md')).toContain('run: make it');

    await terminal.enter('lh-codex-kit init # for good');
    for (const question of ['Which checks', "session's model", 'Trust this project', 'Try the checks']) {
      await terminal.answer(new RegExp(`# for good.*${question}`, 's'));
    }
    await terminal.sees('Next: run `codex`');
    expect(terminal.screen()).toMatch(/MCP servers[\s\S]*create +AGENTS\.md[\s\S]*`npm test` passed/);

    await terminal.enter('codex');
    await terminal.sees('Ask Codex');
    await terminal.enter(REQUEST);
    await terminal.sees('[lh] Run complete');
    for (const { text } of ['README.md', 'docs/first-run.md'].flatMap(blocksIn).filter(({ lang }) => lang === 'text'))
      expect(unwrapped(terminal.screen())).toMatch(showing(text.split('\n')));
    terminal.press('C-d');
    await terminal.sees('Token usage');
  },
);
