import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { snapshot } from '../../src/git/snapshot.ts';
import { claudeSandbox } from '../../src/hosts/claude/sandbox.ts';
import { sessionSandbox, workspaceSandbox } from '../../src/hosts/codex/sandbox.ts';
import { Workspace } from '../../src/workspace/workspace.ts';
import { Bench } from '../support/bench.ts';
import { say } from '../support/replies.ts';

const PACKAGE = 'node_modules/dep/index.js';

async function project() {
  const bench = await Bench.of({
    '.gitignore': 'node_modules\ndist\n.env\n',
    '.env': '',
    [PACKAGE]: 'installed',
    'dist/a.js': '',
    'a.test.js': 'a',
    'b.test.js': 'b',
  });
  const { tree } = await snapshot(bench.auditor.project.repo);
  const open = () => Workspace.open(bench.auditor, { tree, overlay: ['dependencies', 'local-files'] });
  const output = async (space, run, options) => {
    const { log } = await space.run({ kind: 'check', name: 'test', run, dir: '', timeout: 60 }, options);
    return readFileSync(join(bench.auditor.logs, log), 'utf8').trim().replaceAll('\n', ' ');
  };
  return { bench, open, output };
}

const copies = () => readdirSync(process.env.TMPDIR).filter((name) => name.startsWith('lh-copy'));

test('a copy keeps what a command made until its files change, and is gone once closed', async () => {
  const { bench, open, output } = await project();
  {
    using space = open();
    expect(await output(space, 'ls -A; touch built')).toBe('.env .git .gitignore a.test.js b.test.js node_modules');
    expect(await output(space, 'ls built')).toBe('built');
    space.write('a.test.js', 'changed');
    expect(await output(space, 'test ! -e built && cat *.test.js')).toBe('changedb');
    expect(await output(space, 'ls *.js', { only: { leftOut: ['a.test.js'] } })).toBe('b.test.js');
    expect(copies()).toHaveLength(1);
  }
  expect(copies()).toEqual([]);
  expect(await output(Workspace.workingTree(bench.auditor), 'test ! -e built && cat *.test.js')).toBe('ab');
});

async function ofSession(bench) {
  await bench.codex({ root: [say('Done.')], env: { TMPDIR: process.env.TMPDIR } });
  const sessions = join(bench.home, 'sessions');
  const transcript = readdirSync(sessions, { recursive: true }).find((name) => name.endsWith('.jsonl'));
  return sessionSandbox(join(sessions, transcript), bench.repo, { network: false });
}

test.each([
  ["Codex's sandbox", (bench) => workspaceSandbox(bench.repo, { network: false })],
  ["a Codex session's sandbox", ofSession],
  ["Claude Code's sandbox", (bench) => claudeSandbox(bench.repo, bench.repo, { network: false })],
])('a check in a copy cannot write into the installed packages, under %s', async (_, sandboxOf) => {
  const { bench, open, output } = await project();
  bench.auditor.sandbox = await sandboxOf(bench);
  using space = open();
  const printed = await output(space, `mkdir node_modules/.cache && cat ${PACKAGE} && echo broken >${PACKAGE}`);
  expect([printed, bench.read(PACKAGE)]).toEqual([expect.stringMatching(/^installed.*Read-only/), 'installed']);
  expect((await bench.run(`echo built >${PACKAGE}`)).outcome).toBe('pass');
});
