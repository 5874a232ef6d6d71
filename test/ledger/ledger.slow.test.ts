import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, readdirSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { CODEX } from '../../src/hosts/codex/host.ts';
import { addLedgerFigures, readLedgerFigures } from '../../src/ledger/figures.ts';
import { toolHooks } from '../../src/loop/tool-calls/hooks.ts';
import { Fixture } from '../support/fixture.ts';
import { next, round } from '../support/replies.ts';
import { residentClient } from '../support/resident-client.ts';
import { scratch } from '../support/scratch.ts';
import { READ_ALL, SimulatedThread } from '../support/simulated-thread.ts';
import { standingShell } from '../support/standing-shell.ts';
import { opening, tiny } from '../support/tiny.ts';

const source = (name, count = 60) =>
  Array.from({ length: count }, (_, at) => `${name} ${at + 1} is a line of some length\n`).join('');
const policy = (mode) => ({ 'AGENTS.md': `\`\`\`yaml lh-policy\nledger: ${mode}\n\`\`\`\n` });

const shell = standingShell({ PATH: process.env.PATH as string });
afterAll(shell.close);

function begin(files = {}, run = shell.run) {
  const project = new Fixture({ f: source('f'), 'src/g': source('g'), ...files });
  const thread = new SimulatedThread(toolHooks(project.repo, CODEX), project.repo, project.dir, run);
  const context = async (command = 'true') => (await thread.shell(command)).context;
  const reused = async (command) => (await thread.shell(command)).reused;
  return { project, thread, context, reused };
}

describe('inform', () => {
  test.each([
    ['sed -i 50d f', ''],
    ['echo more >> f', ''],
    ['touch f; cp f h; mv h f', ''],
    ['sed -i 1d f', 'What you read still holds, but has moved: now lines 9-29.'],
    ['sed -i -e 12s/f/F/ -e 25,26s/f/F/ f', 'stale at lines 12, 25-26. Lines 10-11, 13-24, 27-30 still hold.'],
    ["sed -i '20a new' f", 'stale at lines 21. Lines 10-20, 22-31 still hold.'],
    ['sed -i 15,16d f', 'stale at lines 15. Lines 10-14, 16-28 still hold.'],
    ['seq 5000 > f', 'stale at lines 1-5000. Nothing else that you saw holds.'],
    [': > f', 'f has been emptied or replaced'],
    ['rm ?; mkfifo f', 'f has been emptied or replaced'],
    ['rm f', ''],
    ['mv f h', ''],
    ['rm ?', 'f has been removed'],
  ])('after lines 10-30 are read, `%s` says "%s", once', async (change, words) => {
    const { context } = begin();
    expect(await context('sed -n 10,30p f')).toBe('');
    expect(await context(change)).toEqual(words ? expect.stringContaining(words) : '');
    expect(await context()).toBe('');
  });

  test('a change that the model has just read for itself is not told', async () => {
    const { project, context } = begin();
    await context('cat f');
    project.write({ f: source('f').replace('f 5 ', 'F 5 ') });
    expect(await context('sed -n 1,9p f')).toBe('');
    project.write({ f: source('f').replace('f 50 ', 'F 50 ') });
    expect(await context('sed -n 1,9p f')).toContain('stale at lines 50.');
  });

  test("own patches are not told, and a formatter's change to their text is", async () => {
    const { project, thread, context } = begin();
    const edit = (from, to) => () => project.write({ f: project.read('f').replace(from, to) });
    await context('cat f');
    expect(await thread.patch('Update File: f', edit('f 5 ', 'one\n'))).toBe('');
    expect(await thread.patch('Update File: f', edit('f 9 ', 'two '))).toBe('');
    expect(await thread.patch('Add File: h', () => project.write({ h: 'a\nb\n' }))).toBe('');
    expect(await context('sed -i s/^two/TWO/ f; sed -i s/b/B/ h')).toMatch(
      /h has .* lines 2\..*\n.*f has .* lines 10\./,
    );
  });

  test('a warning that comes with a read does not silence the move that follows', async () => {
    const { project, context } = begin();
    await context('head -55 f | tail -n +2');
    project.write({ f: source('f').replace('f 50 ', 'F 50 ') });
    expect(await context('sed -n 2,9p f')).toContain('stale at lines 50.');
    expect(await context('sed -i 1d f')).toContain('has moved');
  });

  test.each([
    ["cat > f <<'EOF'\nnew $text\n\n  more\nEOF", ''],
    ['cat >> f <<EOF\n\nnew \\$text\nEOF', ''],
    ["printf '%s\\n' 'one' 'two' > f", ''],
    ['echo more >> f', ''],
    ["{ echo 'top'; cat f; } > h && mv h f", ''],
    ['echo "$((6 * 7))" >> f', 'stale at lines 61.'],
    ["echo 'typed' >> f; sed -i 3s/f/F/ f", 'stale at lines 3. Lines 1-2, 4-61 still hold.'],
    ["cat >> f <<'EOF'\n    deep\nEOF\nsed -i 's/^  //' f", 'stale at lines 61.'],
    ["printf 'b\\na\\n' > f; sort -o f f; true format", 'stale at lines 1-2.'],
  ])('only lines that the model did not type are stale after %j', async (change, words) => {
    const { context } = begin();
    await context('cat f');
    expect(await context(change)).toEqual(words ? expect.stringContaining(words) : '');
  });

  test('a file that the model has typed is followed from then on', async () => {
    const { project, context } = begin();
    expect(await context("cat > h <<'EOF'\na\nb\nEOF")).toBe('');
    project.write({ h: 'a\nB\n' });
    expect(await context()).toContain('stale at lines 2.');
  });

  test("another's change is told even when it is first noticed after the model's own write", async () => {
    const { project, context } = begin();
    await context('cat f');
    project.write({ f: source('f').replace('f 5 ', 'F 5 ') });
    expect(await context('echo more >> f')).toContain('stale at lines 5. Lines 1-4, 6-61 still hold.');
  });

  test('the ends of an output that Codex cut count as read, and its middle does not', async () => {
    const text = source('f');
    const output = `Warning: truncated output (original token count: 9)\nTotal output lines: 60\n\n${text.slice(0, 100)}…9 tokens truncated…${text.slice(-100)}`;
    const { context } = begin({}, (command, cwd) => (command === 'cat f' ? { output } : shell.run(command, cwd)));
    await context('cat f');
    expect(await context('sed -i 30s/f/F/ f')).toBe('');
    expect(await context('sed -i 2s/f/F/ f')).toContain('stale at lines 2. Lines 1, 3, 58-60 still hold.');
  });

  test('the whole view comes now and then, and only if something has changed', async () => {
    const { context } = begin();
    const idle = async () => {
      const said = [];
      for (let call = 0; call < 45; call++) said.push(await context());
      return said.filter(Boolean);
    };
    await context('cat f; head -5 src/g');
    expect(await idle()).toEqual([]);
    expect(await context('sed -i 3s/f/F/ f; echo new > h')).toMatch(
      /Changed lately: .*h.*\n.*\n- f fresh 1-2, 4-60 STALE 3\n- h fresh 1\n- src\/g fresh 1-5$/,
    );
    expect(await idle()).toEqual([]);
  });

  test('a change to very many files gives a short warning, and only the latest files are kept', async () => {
    const names = Array.from({ length: 220 }, (_, at) => `many/${at}`);
    const { project, context } = begin(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
    for (let at = 0; at < names.length; at += 10) await context(`cat ${names.slice(at, at + 10).join(' ')}`);
    project.write(Object.fromEntries(names.map((name) => [name, 'changed\n'])));
    const warning = await context();
    expect(warning).toContain('many/219 has changed');
    expect(warning).toContain('and 162 more');
    expect(warning.length).toBeLessThan(2000);
  });
});

describe('reuse', () => {
  test('lines outside a change are reused, unless they have moved', async () => {
    const { context, reused } = begin({ f: source('f', 200) });
    await context('cat f');
    await context("sed -i '100a new' f");
    expect(await reused('sed -n 1,100p f')).toBe(true);
    expect(await reused('sed -n 110,190p f')).toBe(false);
  });

  test("a file's name stays text in the pointer", async () => {
    const name = "it's $(touch made) `touch made`\\c.txt";
    const { project, thread } = begin({ [name]: source('odd') });
    const command = `cat '${name.replace("'", "'\\''")}'`;
    await thread.shell(command);
    expect((await thread.shell(command)).output).toMatch(/^\[lh\] .*it's \$\(touch made\).* lines 1-60 of 60\. .*\n$/);
    expect(project.exists('made')).toBe(false);
  });

  test.each([
    ['a branch that did not run', 'false && cat f; cat twin'],
    ['a fallback', 'cat twin || cat f'],
    ['a folder that is not there', 'cd gone && cat ../f; cat twin'],
  ])("a twin's text is not taken for the file's after %s", async (_, command) => {
    const { context, reused } = begin({ twin: source('f') });
    await context(command);
    expect(await reused('cat f')).toBe(false);
  });

  test.each([
    ['a link now leads elsewhere', 'cat link', ({ project }) => shell.run('ln -sf src/g link', project.repo)],
    ['the file may no longer be read', 'cat f', ({ project }) => chmodSync(project.path('f'), 0)],
    [
      'the user went back in the thread',
      'cat f',
      ({ thread }) => thread.record('event_msg', { type: 'thread_rolled_back' }),
    ],
    ['the transcript was cut short', 'cat f', ({ thread }) => truncateSync(thread.transcript, 0)],
    ['the transcript is damaged', 'cat f', ({ thread }) => appendFileSync(thread.transcript, '{"type":"compacted",\n')],
    ['a searched folder has a new file', 'grep -r line src', ({ project }) => project.write({ 'src/h': 'line\n' })],
    ['an ignore rule above it is new', 'rg line src', ({ project }) => project.write({ '.ignore': 'g\n' })],
    [
      'a later turn denies the file',
      'cat f',
      ({ project, thread }) =>
        thread.permit([READ_ALL, { path: { type: 'path', path: project.path('f') }, access: 'deny' }]),
    ],
  ])('a command runs when %s', async (_, command, change) => {
    const run = (text, cwd) => shell.run(text.replace(/^rg/, 'grep -r'), cwd);
    const [control, changed] = [begin({}, run), begin({}, run)];
    for (const { project, context } of [control, changed]) {
      symlinkSync('f', project.path('link'));
      await context(command);
    }
    await change(changed);
    expect([await control.reused(command), await changed.reused(command)]).toEqual([true, false]);
  });

  test('a huge or binary file, a FIFO, a device and a large folder are let through unrecorded', async () => {
    const many = Object.fromEntries(Array.from({ length: 160 }, (_, at) => [`many/${at}`, 'line\n']));
    const run = () => ({ output: source('f') });
    const { project, thread } = begin({ ...many, binary: `${source('f')}\0`, huge: source('f') }, run);
    truncateSync(project.path('huge'), 4 * 1024 ** 3);
    execFileSync('mkfifo', [project.path('fifo')]);
    for (const file of ['huge', 'binary', 'fifo', '/dev/zero', 'src']) {
      for (const _ of [1, 2]) expect(await thread.shell(`head -60 ${file}`)).toMatchObject({ reused: false });
    }
    for (const _ of [1, 2]) expect(await thread.shell('grep -r line many')).toMatchObject({ reused: false });
  });
});

test('a nudge ignores timings, thins out in a loop, and does not follow a change or a new result', async () => {
  let result = { output: 'ok in 1.5s', exitCode: 0 };
  const { thread, context } = begin({}, () => result);
  await context('npm test');
  await context('git status');
  result = { ...result, output: 'ok in 22.1s' };
  expect(await context('npm test')).toContain('`npm test` was a repeat');
  await thread.patch('Update File: f', () => {});
  expect(await context('npm test')).toBe('');
  result = { output: '1 failed', exitCode: 1 };
  const said = [];
  for (let run = 0; run < 8; run++) said.push(/\d+ times/.exec(await context('npm test'))?.[0]);
  expect(said.filter(Boolean)).toEqual(['2 times', '4 times', '8 times']);
  for (const _ of [1, 2]) expect(await context('./poll')).toBe('');
  await context('npm ci');
  expect(await context('npm ci')).toContain('You changed nothing since its last run');
});

test('the mode follows AGENTS.md from call to call, and a policy that cannot be read leaves it as it was', async () => {
  const { project, context, reused } = begin(policy('off'));
  await context('cat f');
  expect(await context('sed -i 1s/f/F/ f')).toBe('');
  project.write(policy('of'));
  await context('cat f');
  expect(await context('sed -i 2s/f/F/ f')).toBe('');
  project.write(policy('inform'));
  for (const command of ['cat f', 'cat f', 'ls', 'ls']) expect(await context(command)).toBe('');
  expect(await reused('cat f')).toBe(false);
  expect(await context('sed -i 3s/f/F/ f')).toContain('[lh]');
  project.write(policy('full'));
  await context('cat f');
  expect(await reused('cat f')).toBe(true);
});

test('a run keeps the mode that it pinned, and a damaged journal holds nothing up', async () => {
  const project = await tiny({ ledger: 'inform' }, { f: source('f') });
  await project.play({ root: [...round(opening('a')), next({ stop: 'ask', why: 'Go on?' })] });
  project.setPolicy({ ledger: 'full' });
  const { id } = await project.status();
  const server = toolHooks(project.repo, CODEX);
  let told = '';
  const hooks = async (...event) => {
    const answer = await server(...event);
    told += answer;
    return answer;
  };
  const thread = new SimulatedThread(hooks, project.repo, project.dir, shell.run);
  await thread.shell('cat f');
  expect((await thread.shell('cat f')).reused).toBe(false);
  expect((await thread.shell('sed -i 1s/f/F/ f')).context).toContain('f has changed');
  await thread.shell('cat f');
  project.write({ [`.git/lh/runs/${id}/journal.jsonl`]: 'not a journal\n' });
  expect((await thread.shell('cat f')).reused).toBe(true);
  expect(told).toContain('journal');
});

test('a session that keeps no transcript is informed, and nothing is reused in it', async () => {
  const project = new Fixture({ f: source('f') });
  const thread = new SimulatedThread(toolHooks(project.repo, CODEX), project.repo, null, shell.run);
  await thread.shell('cat f');
  expect((await thread.shell('cat f')).reused).toBe(false);
  expect((await thread.shell('sed -i 3s/f/F/ f')).context).toContain('stale at lines 3.');
});

test('no pointer leads to before a restart', async () => {
  const project = new Fixture({ f: source('f') });
  let server = toolHooks(project.repo, CODEX);
  const thread = new SimulatedThread((...event) => server(...event), project.repo, project.dir, shell.run);
  await thread.shell('cat f');
  server = toolHooks(project.repo, CODEX);
  expect([(await thread.shell('cat f')).reused, (await thread.shell('cat f')).reused]).toEqual([false, true]);
});

test('the figures keep their sum in bounded space, whatever a killed server left', async () => {
  const privateDir = scratch();
  expect(readLedgerFigures(privateDir).reuses).toBe(0);
  appendFileSync(`${privateDir}/ledger.jsonl`, '{"reuses":\nnull\n{"reuses":"7"}\n');
  const add = async () => {
    for (let time = 0; time < 1000; time++) await addLedgerFigures(privateDir, { reuses: 1, bytesSaved: 10 });
  };
  await Promise.all([add(), add(), add()]);
  expect(readLedgerFigures(privateDir)).toEqual({
    reuses: 3000,
    bytesSaved: 30_000,
    bytesAdded: 0,
    nudges: 0,
    staleWarnings: 0,
  });
  expect(readdirSync(privateDir)).toEqual(['ledger.jsonl']);
  expect(statSync(`${privateDir}/ledger.jsonl`).size).toBeLessThan(33 * 1024);
});

describe('the resident server', () => {
  test('outlives bad input, and tells a lasting fault once', async () => {
    const client = residentClient(new Fixture());
    onTestFinished(client.close);
    expect((await client.send('{"id": 1, "meth')).error.code).toBe(-32700);
    expect((await client.request('resources/list')).error.code).toBe(-32601);
    expect(await client.hooks({ hook_event_name: 'PreToolUse' }, 'thread')).toContain('not a Codex event');
    expect(await client.hooks({ hook_event_name: 'PreToolUse' }, 'thread')).toBe('');
  });

  test('does nothing under LH_DISABLE', async () => {
    const project = new Fixture({ f: source('f') });
    const client = residentClient(project, { LH_DISABLE: '1' });
    onTestFinished(client.close);
    const thread = new SimulatedThread(client.hooks, project.repo, project.dir, shell.run);
    await thread.shell('cat f');
    expect(await thread.shell('cat f')).toMatchObject({ reused: false, context: '' });
  });
});
