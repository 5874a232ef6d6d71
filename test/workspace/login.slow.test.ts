// Checks get what the user's profile gives a login shell, as executors do.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Bench } from '../support/bench.ts';

async function withProfile(files) {
  const bench = await Bench.of({ 'a.test.js': "require('node:test').it('a', () => {});\n" });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(bench.home, name, '..'), { recursive: true });
    writeFileSync(join(bench.home, name), text, { mode: 0o755 });
  }
  const output = async (run) => readFileSync(join(bench.auditor.logs, (await bench.run(run)).log), 'utf8');
  return { bench, output };
}

test.each(['.profile', '.bashrc'])('a program and a variable that only %s adds are found', async (profile) => {
  const { output } = await withProfile({
    [profile]: 'echo Welcome=back\nexport PATH="$HOME/tools:$PATH" TOOL_HOME="two\nlines" LANG=de_DE\n',
    'tools/tool': '#!/bin/sh\necho "$TOOL_HOME $LANG $Welcome"\n',
  });
  expect(await output('tool')).toBe('two\nlines C.UTF-8 \n');
});

test("a version manager's Node wins over the system's, and its tests are read", async () => {
  const { bench, output } = await withProfile({
    '.profile': 'export PATH="$HOME/versions:$PATH"\n',
    'versions/node': `#!/bin/sh\nCHOSEN=managed exec '${process.execPath}' "$@"\n`,
  });
  process.env.PATH = '/usr/bin:/bin';
  expect(await output('node -p process.env.CHOSEN')).toBe('managed\n');
  expect((await bench.run('node --test')).list).toEqual(['passed a.test.js > a']);
});

test('the profile runs confined, once a turn, and none of its secrets is kept', async () => {
  const { bench, output } = await withProfile({
    '.profile': 'echo >>started; touch "$HOME/escaped"; export NPM_TOKEN=hunter2hunter2 MODE=fast\n',
  });
  bench.confine();
  for (const turn of ['first', 'first', 'second']) {
    const { sandbox } = bench.auditor;
    // As in a new hook.
    bench.auditor = { ...bench.auditor, turn, sandbox: (argv) => sandbox(argv) };
    expect(await output('echo "$MODE $NPM_TOKEN"')).toBe('fast \n');
  }
  expect(bench.read('started')).toBe('\n\n');
  expect(existsSync(join(bench.home, 'escaped'))).toBe(false);
  expect(bench.read('.git/lh/login.json')).not.toContain('hunter2');
});

test('a profile that ends the shell stops no check', async () => {
  const { output } = await withProfile({ '.profile': 'exit 1\n' });
  expect(await output('echo ran')).toBe('ran\n');
});
