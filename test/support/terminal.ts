// A real terminal, in a tmux server of the fixture's own.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Fixture } from './fixture.ts';
import { until } from './tiny.ts';

export const hasTmux = spawnSync('tmux', ['-V']).status === 0;

export function openTerminal(fixture: Fixture, columns = 100, rows = 200) {
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(fixture.dir, 'tmux'), ...args], {
      cwd: fixture.repo,
      env: fixture.env,
      encoding: 'utf8',
    });
  tmux('new-session', '-d', '-x', String(columns), '-y', String(rows), "HISTFILE= PS1='$ ' exec bash --norc");
  const screen = () => tmux('capture-pane', '-p', '-J', '-S', '-').replace(/ +$/gm, '').trimEnd();
  const press = (...keys: string[]) => tmux('send-keys', ...keys);
  const sees = async (wanted: string | RegExp) => {
    const isThere = () => (typeof wanted === 'string' ? screen().includes(wanted) : wanted.test(screen()));
    await until(async () => isThere() || sleep(150)).catch(() => {
      throw new Error(`The terminal never showed ${wanted}:\n${screen()}`);
    });
  };
  return {
    screen,
    press,
    sees,
    /** Types a line, and presses Enter once it shows. */
    async enter(line: string) {
      tmux('send-keys', '-l', line);
      await sees(line);
      // The Codex TUI takes keys that come all at once for a paste, and an Enter among them for a newline.
      press('End');
      press('Enter');
    },
    close: () => tmux('kill-server'),
  };
}
