// What the real Claude Code makes of an installation.
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { claude, hasClaude, use, withoutCodex } from '../support/claude.ts';
import { project, trustFolder } from '../support/claude-project.ts';
import { doctor } from '../support/setup.ts';

const LOCAL = '.claude/settings.local.json';
const INIT = ['init', '--host', 'claude', '--yes', '--no-trial'];

describe.skipIf(!hasClaude)('Claude Code as the host', () => {
  test('doctor knows when Claude Code passes over AGENTS.md', async () => {
    const shop = withoutCodex(project());
    await shop.kit(INIT);
    shop.write({ 'AGENTS.md': `${shop.read('AGENTS.md')}\nMind the gap.\n` });
    for (const [files, isShown] of [
      [{ '../CLAUDE.md': 'Be brief.\n' }, false],
      [{ 'CLAUDE.md': '\ufeff@AGENTS.md\r\n' }, true],
      [{ [LOCAL]: '{"claudeMdExcludes": ["**/AGENTS.md"]}' }, false],
    ]) {
      shop.write(files);
      const { text } = (await doctor(shop)).findings.find(({ id }) => id === 'claude-protocol');
      const { manager } = await claude(shop, { root: [], env: { LH_DISABLE: '1' } });
      expect([text.includes('shows the protocol'), manager.includes('Mind the gap.')]).toEqual([isShown, isShown]);
    }
  });

  test('in a subfolder the hooks are said to be off, a role has its model and no agent tool, and a new worktree is confined', async () => {
    const shop = withoutCodex(project());
    await shop.kit([...INIT, '--sandbox', '--executor-model', 'haiku', '--reviewer-effort', 'low']);
    const spawn = (subagent_type) =>
      use('Agent', { description: 'a', prompt: 'b', subagent_type, run_in_background: false });
    // The hooks would refuse these spawns.
    const below = await claude(shop, { cwd: 'src', root: [spawn('lh_executor'), spawn('lh_reviewer')] });
    expect(below.stdout).toContain('[lh] Off: in a subfolder');
    expect(below.manager).toContain('The hooks are off in this subfolder');
    const [executor, reviewer] = below.requests.filter(({ role }) => role === 'child');
    expect([executor.body.model, reviewer.body.output_config.effort]).toEqual([
      expect.stringContaining('haiku'),
      'low',
    ]);
    expect(executor.text).toContain('started in a subfolder');
    const tools = executor.body.tools.map(({ name }) => name);
    expect(['Bash', 'Agent', 'SendMessage'].map((name) => tools.includes(name))).toEqual([true, false, false]);

    shop.commit();
    shop.git('worktree', 'add', '-q', '../linked');
    trustFolder(shop);
    expect((await doctor(shop, ['--no-checks'], { cwd: shop.path('../linked') })).problems).toEqual({});
    const guarded = ['../linked/.codex/lh/planted', '.git/lh/planted'].map((name) => shop.path(name));
    const planting = `for (const file of ${JSON.stringify(['made', ...guarded])}) try { fs.writeFileSync(file, '') } catch {}`;
    shop.write({ '../linked/plant.cjs': `const fs = require('fs'); ${planting}` });
    const linked = await claude(shop, { cwd: '../linked', root: [use('Bash', { command: 'node plant.cjs' })] });
    expect([shop.path('../linked/made'), ...guarded].map(existsSync)).toEqual([true, false, false]);
    expect(linked.stdout).not.toContain('[lh] Off');
  });
});
