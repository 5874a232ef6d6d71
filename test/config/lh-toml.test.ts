import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { agentNames, readSettings } from '../../src/config/lh-toml.ts';
import { notifierOf } from '../../src/loop/notifier.ts';
import { scratch } from '../support/scratch.ts';

function projectWith(settings) {
  const root = join(scratch(), 'repo');
  mkdirSync(join(root, '.codex'), { recursive: true });
  const text = typeof settings === 'string' ? settings : `notify = ${JSON.stringify(settings(root))}`;
  writeFileSync(join(root, '.codex/lh.toml'), text);
  return { root, repo: { root, commonDir: join(root, '.git') } };
}

test.each([
  ['notify = "say done"', /notify must be a program and its arguments/],
  ['notify = [""]', /notify must be/],
  ['setup = ["npm", "ci"]', /setup must be a command/],
  ['network = "yes"', /network must be/],
  ['agents = "mine"', /agents must be tables such as `\[agents.mine\]`/],
  ['[agents.mine]\ncommand = "my-agent --yes"', /agents must be/],
  ['[agents.mine]\ncommand = []', /agents must be/],
  ['[agents.mine]\ncommand = ["a"]\nmodel = "b"', /each with `command/],
  ['[agents.claude]\ncommand = ["a"]', /codex and claude no table/],
  ['[agents.opencode]\ncommand = ["a"]', /opencode and deepseek take only domains/],
  ['[agents.opencode]\ndomains = ["https://a.example"]', /domains = \["api.example.com"\]/],
  ['ports = 5432', /ports must be a list/],
  ['ports = ["5432"]', /ports must be a list of numbers/],
  ['ports = [80]', /from 1024 up/],
  ['install = ["*"]', /install must be/],
  ['[agents."--json"]\ncommand = ["a"]', /one word/],
  ['notfy = []', /"notfy".*notify, setup/],
])('`%s` is refused with the fix', (text, message) => {
  expect(() => readSettings(projectWith(text).root)).toThrow(message);
});

test("a user's own agents are listed after the kit's", () => {
  const { root } = projectWith('\ufeff[agents.mine]\r\ncommand = ["my-agent"]\r\n[agents.opencode]\r\ndomains = ["*"]');
  expect(agentNames(root)).toEqual(['codex', 'claude', 'opencode', 'deepseek', 'mine']);
});

test.each([
  ['a program of the project', () => ['./scripts/tell']],
  ["an interpreter's script in the project", (root) => ['node', join(root, 'tell.js')]],
  ['a way out of .codex', () => ['sh', '.codex/../tell.sh']],
  ['a file in another worktree', (root) => ['sh', `${root}.worktrees/a/tell.sh`]],
  ['a temporary file', () => ['sh', join(tmpdir(), 'tell.sh')]],
  [
    'a link from .codex into the project',
    (root) => {
      writeFileSync(join(root, 'tell.sh'), '');
      symlinkSync('../tell.sh', join(root, '.codex/tell.sh'));
      return ['sh', '.codex/tell.sh'];
    },
  ],
])('a notifier may not name %s', (_, argv) => {
  expect(() => notifierOf(projectWith(argv))).toThrow(/an agent can write/);
});

test('a notifier starts at home, with no variable that leads into the project', () => {
  const project = projectWith(() => ['python3', '.codex/tell.py', '~/log', 'https://example.invalid/a']);
  vi.stubEnv('PYTHONPATH', join(project.root, 'src'));
  expect(notifierOf(project)).toEqual({
    argv: ['python3', join(project.root, '.codex/tell.py'), join(homedir(), 'log'), 'https://example.invalid/a'],
    cwd: homedir(),
    unset: ['PYTHONPATH'],
  });
  vi.unstubAllEnvs();
  expect(notifierOf(projectWith('notify = []'))).toBeUndefined();
});
