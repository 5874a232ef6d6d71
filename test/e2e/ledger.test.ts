// The ledger on the real Codex, whose transcript and order of events it depends on. test/ledger/ has its rules.
import { expect, test } from 'vitest';
import { readLedgerFigures } from '../../src/ledger/figures.ts';
import { Interactive } from '../support/interactive.ts';
import type { ModelRequest, Reply } from '../support/model.ts';
import { isResidentServer, kill, processesOf } from '../support/processes.ts';
import { call, patch, say, script, shell, spawn, wait } from '../support/replies.ts';
import { meanwhile, occurrences, tiny, until } from '../support/tiny.ts';

const source = (name, count = 80) =>
  Array.from({ length: count }, (_, at) => `${name} line ${at + 1} has some words in it\n`).join('');

const FILES = {
  ...Object.fromEntries(['a', 'b', 'c', 'd', 'sub/a'].map((name) => [`${name}.txt`, source(name)])),
  'big.txt': source('big', 900),
  'short.txt': source('short', 3),
  'package.json': JSON.stringify({ scripts: { test: 'cat short.txt; exit 1' } }),
};
const POINTER = /\[lh\] (Unchanged|These files are unchanged)/;

/** A part of a session: its replies, and what is to hold once it is over. */
interface Part {
  replies: Reply[];
  check(): void;
}

/** Named replies and closing words, and under each name what the model was given in answer: the result and any context. */
function play(steps: Record<string, Reply>) {
  const names = Object.keys(steps);
  const got: Record<string, string> = {};
  let seen = 0;
  const replies = [...Object.values(steps), say('Done.')].map((reply, at) => (request: ModelRequest) => {
    const added = request.body.input.slice(seen).filter(({ type }) => !/_call$/.test(String(type)));
    seen = request.body.input.length;
    if (at > 0) got[names[at - 1]] = JSON.stringify(added);
    return reply;
  });
  const reused = () => names.filter((name) => POINTER.test(got[name]));
  return { replies, got, reused };
}

const run = (cmd, more = {}) => `tools.exec_command(${JSON.stringify({ cmd, ...more })})`;

/** It reuses what the model has, warns of what went stale, and nudges on repeats. */
function reading(project, protocol): Part {
  const { replies, got, reused } = play({
    first: shell("sed -n '1,40p' a.txt"),
    second: shell("sed -n '41,200p' a.txt"),
    covered: shell('cat a.txt'),
    askedAgain: shell('cat a.txt'),
    withNumbers: shell('nl -ba a.txt'),
    sameNameElsewhere: shell('cat a.txt', { workdir: 'sub' }),
    sameFileElsewhere: shell('cd sub && head -70 a.txt'),
    short: shell('cat short.txt'),
    shortAgain: shell('cat short.txt'),
    cut: shell('cat b.txt', { max_output_tokens: 200 }),
    afterCut: shell('cat b.txt'),
    outsideWrite: meanwhile(
      () => project.write({ 'b.txt': source('b').replace('line 10 ', 'LINE 10 ') }),
      shell('true'),
    ),
    toldOnce: shell('true'),
    changed: shell('cat b.txt'),
    ownPatch: patch('*** Update File: b.txt\n@@\n-b line 20 has some words in it\n+one\n+two'),
    failedPatch: meanwhile(
      () => project.write({ 'a.txt': source('a').replace('line 5 ', 'LINE 5 ') }),
      patch('*** Update File: a.txt\n@@\n-a line 5 has some words in it\n+new'),
    ),
    search: shell('rg -n words sub'),
    searchAgain: shell('rg -n words sub'),
    searchAskedAgain: shell('rg -n words sub'),
    // Codex mixes a command's errors into its output as they come, even in mid-line, so two runs would differ.
    wideSearch: shell('find . -name "*.txt" 2>/dev/null'),
    wideSearchAgain: shell('find . -name "*.txt" 2>/dev/null'),
    failure: shell('npm test'),
    sameFailure: shell('npm test'),
    slow: shell('read answer; cat c.txt', { tty: true, yield_time_ms: 250 }),
    polled: ({ text }) => {
      const input = { session_id: Number(/session ID (\d+)/.exec(text)?.[1]), chars: '\n', yield_time_ms: 30_000 };
      return protocol === 'v1' ? call('write_stdin', input) : shell('true');
    },
    afterPoll: shell('cat c.txt'),
  });
  const check = () => {
    expect(reused()).toEqual(['covered', 'sameFileElsewhere', 'searchAgain']);
    expect(got.covered).toContain('a.txt lines 1-80 of 80');
    expect(got.covered).not.toContain('some words');
    expect(got.askedAgain).toContain('a line 80 has');
    expect(got.searchAskedAgain).toContain('sub/a line 80 has');
    expect(got.outsideWrite).toMatch(/\[lh\] b.txt has changed .* stale at lines 10\. Lines 1-9, 11-80 still hold/);
    expect(got.failedPatch).toMatch(/\[lh\] a.txt has changed .* stale at lines 5\./);
    expect(got.wideSearchAgain).toContain('was a repeat');
    expect(got.sameFailure).toContain('same failure again (2 times in a row)');
    expect(got.sameFailure).toContain('short line 3');
    const spoken = Object.keys(got).filter((name) => got[name].includes('[lh]') && !reused().includes(name));
    expect(spoken).toEqual(['outsideWrite', 'failedPatch', 'wideSearchAgain', 'sameFailure']);
  };
  return { replies, check };
}

/** It says nothing of what the model wrote itself, and tells what a formatter then did to it. */
function writing(protocol): Part {
  const change = (name, line) =>
    `*** Update File: ${name}.txt\n@@\n-${name} line ${line} has some words in it\n+one\n+two`;
  const whole = (name, line) => `*** Begin Patch\n${change(name, line)}\n*** End Patch`;
  const together = ['a', 'b', 'c'].map((name) => `tools.apply_patch(${JSON.stringify(whole(name, 60))})`);
  const { replies, got } = play({
    read: shell('cat a.txt b.txt c.txt d.txt short.txt'),
    patch: patch(change('a', 20)),
    patchInShell: shell(`apply_patch <<'EOF'\n${whole('b', 20)}\nEOF`),
    ...(protocol === 'v2' && { together: script(`text(await Promise.all([${run('ls')}, ${together}]))`) }),
    heredoc: shell("cat > d.txt <<'EOF'\nfirst  line\nsecond line\nEOF"),
    appended: shell("printf 'third line\\n' >> d.txt && echo 'fourth line' | tee -a d.txt"),
    program: shell(`node -e "fs.writeFileSync('short.txt', 'new text\\n')"`),
    removed: shell('rm short.txt'),
    looked: shell('cat b.txt'),
    formatted: shell("sed -i -E 's/ +/ /' d.txt"),
  });
  const check = () => {
    expect(got.looked).toContain('one\\ntwo\\n');
    expect(Object.keys(got).filter((name) => got[name].includes('[lh]'))).toEqual(['formatted']);
    expect(got.formatted).toMatch(/d.txt has changed .* stale at lines 1\. Lines 2-4 still hold/);
  };
  return { replies, check };
}

/** A script never computes with a pointer, and text that the model did not get is never pointed at. */
function scripting(project): Part {
  const crowded = `for (let i = 0; i < 2; i++) text(await ${run('cat big.txt')}); text((await ${run('cat d.txt')}).output)`;
  const { replies, got, reused } = play({
    dropped: script(`await ${run('cat a.txt')}; text('read')`),
    afterDrop: shell('cat a.txt'),
    computes: script(`text('lines: ' + (await ${run('cat a.txt')}).output.split('\\n').length)`),
    throws: script(`const r = await ${run('cat a.txt')}; throw new Error('lines: ' + r.output.split('\\n').length)`),
    unparsable: script('this is no script'),
    parallel: script(`(await Promise.all([${run('cat a.txt')}, ${run('cat b.txt')}])).forEach((r) => text(r))`),
    afterJson: shell('cat b.txt'),
    cutByScript: script(`// @exec: {"max_output_tokens": 100}\ntext((await ${run('cat c.txt')}).output)`),
    afterScriptCut: shell('cat c.txt'),
    // The transcript has this output whole, though the model does not.
    cutInHistory: script(`// @exec: {"max_output_tokens": 90000}\n${crowded}`),
    afterHistoryCut: shell('cat d.txt'),
    patchAlongside: script(`const [, r] = await Promise.all([
      tools.apply_patch('*** Begin Patch\\n*** Add File: d.txt\\n+rewritten\\n*** End Patch'), ${run('cat d.txt')}]);
      text(r.output)`),
    background: script(`// @exec: {"yield_time_ms": 1}
      await ${run('until test -f go; do sleep 0.05; done', { yield_time_ms: 30_000 })};
      text('lines: ' + (await ${run('cat c.txt')}).output.split('\\n').length)`),
    besideBackground: shell('cat c.txt'),
    collected: meanwhile(
      () => project.write({ go: '' }),
      ({ text }) => call('wait', { cell_id: /cell ID (\w+)/.exec(text)?.[1], yield_time_ms: 60_000 }),
    ),
    afterBackground: shell('cat c.txt'),
  });
  const check = () => {
    expect(reused()).toEqual(['parallel', 'afterJson', 'afterBackground']);
    for (const name of ['computes', 'throws', 'collected']) expect(got[name]).toContain('lines: 81');
    expect(got.parallel).toContain('b line 80 has');
    expect(got.cutInHistory).not.toContain('d line 80 has');
  };
  return { replies, check };
}

/** The model is told nothing about a file that the sandbox keeps from it. */
function denied(project): Part {
  const change = () => project.write({ 'private/a.txt': source('a', 81), 'keys/key.env': 'other\n' });
  const { replies, got, reused } = play({
    denied: shell('cat private/a.txt'),
    guessed: shell('cat private/a.txt 2>/dev/null; cat a.txt'),
    search: shell('grep -rs words keys | sort'),
    searchAgain: shell('grep -rs words keys | sort'),
    changed: meanwhile(change, shell('cat b.txt')),
    swapped: shell('ln -sf private/a.txt b.txt'),
  });
  const check = () => {
    expect(got.denied).toContain('Permission denied');
    expect(got.searchAgain).toContain('keys/a line 80');
    expect(reused()).toEqual([]);
    expect(got.changed).not.toContain('[lh]');
    expect(got.swapped).toContain('b.txt has been emptied or replaced');
  };
  return { replies, check };
}

/** No pointer leads into another thread's history, or to before a compaction, and a killed server holds nothing up. */
function threads(project): Part & { child: Reply[] } {
  const child = play({ inherited: shell('cat a.txt'), own: shell('cat a.txt'), edit: shell('echo more >> c.txt') });
  const killServers = async () => {
    kill(processesOf(project).filter(isResidentServer));
    await until(() => !processesOf(project).some(isResidentServer));
  };
  const root = play({
    afterCompaction: shell('cat a.txt'),
    c: shell('cat c.txt'),
    spawn: spawn({}),
    wait: wait(),
    afterChild: shell('true'),
    again: shell('cat a.txt'),
    d: shell('cat d.txt'),
    killed: meanwhile(killServers, shell('cat d.txt')),
  });
  const check = () => {
    expect([root.reused(), child.reused()]).toEqual([['again'], ['own']]);
    expect(root.got.afterChild).toMatch(/c.txt has changed .* lines 81\. Lines 1-80 still hold/);
    expect(root.got.killed).toContain('d line 80 has');
  };
  return { replies: root.replies, child: child.replies, check };
}

/** Each part starts on the files as they were. */
const afresh = (project, { replies: [first, ...rest] }: Part): Reply[] => [
  meanwhile(() => {
    // One part makes a link of it, which a write would follow.
    project.write({ 'b.txt': null });
    project.write(FILES);
  }, first),
  ...rest,
];

test('in code mode', async () => {
  const project = await tiny(
    {},
    { ...FILES, 'private/a.txt': source('a'), 'keys/a.txt': source('keys/a'), 'keys/key.env': 'words\n' },
  );
  const filesystem = {
    ':root': 'read',
    ':slash_tmp': 'write',
    [project.path('private')]: 'none',
    ':workspace_roots': { '.': 'write', '**/*.env': 'none' },
  };
  const last = threads(project);
  const parts = [reading(project, 'v2'), writing('v2'), scripting(project), denied(project), last];
  // A full context after each part's last call makes its closing words the summary of a compaction.
  const root = parts.flatMap((part) => afresh(project, part));
  const lastCalls = parts
    .slice(0, -1)
    .map((_, at) => parts.slice(0, at + 1).flatMap(({ replies }) => replies).length - 2);
  const session = await project.codex({
    root,
    children: [last.child],
    tokens: ({ role, turn }) => (role === 'root' && lastCalls.includes(turn) ? 900_000 : 10),
    args: [],
    config: { default_permissions: 'own', permissions: { own: { filesystem } } },
  });
  for (const { check } of parts) check();
  expect(session.exitCode).toBe(0);
  expect(session.manager).not.toContain('b line 1 has');
  // The server's name is all that a request carries of it.
  expect(JSON.stringify(session.requests[0].body).match(/\w*lh_codex_kit\w*/g)).toEqual(['mcp__lh_codex_kit']);
  expect(project.exists('.git/lh/faults.jsonl')).toBe(false);
});

test('with direct calls, and turns that the user compacts or takes back', async () => {
  const project = await tiny({}, FILES);
  const [reads, writes] = [reading(project, 'v1'), writing('v1')];
  const readA = [shell('cat a.txt'), say('Done.')];
  const root = [
    ...[...reads.replies, say('A summary.')],
    ...[...afresh(project, writes), say('A summary.')],
    ...[say('Hello.'), ...readA, ...readA],
    ...[say('A summary.'), shell('cat a.txt'), ...readA],
  ];
  await Interactive.session(project, { protocol: 'v1', root }, async (codex) => {
    const completed = () => codex.messages.filter(({ method }) => method === 'turn/completed');
    const compact = async () => {
      const before = completed().length;
      await codex.request('thread/compact/start', { threadId: codex.thread });
      await until(() => completed().length > before);
    };
    await codex.ask('Read.');
    reads.check();
    const figures = readLedgerFigures(project.path('.git/lh'));
    expect(figures).toMatchObject({ reuses: 3, nudges: 2, staleWarnings: 2 });
    expect(figures.bytesSaved).toBeGreaterThan(4 * figures.bytesAdded);
    await compact();
    await codex.ask('Write.');
    writes.check();
    await compact();

    await codex.ask('Hello.');
    await codex.ask('Read it.');
    await codex.request('thread/revert', { threadId: codex.thread, beforeTurnId: completed().at(-1).params.turn.id });
    await codex.ask('Read it, I said.');
    expect(occurrences(codex.manager, 'a line 80 has')).toBe(1);
    expect(codex.manager).not.toMatch(POINTER);
    await compact();
    await codex.ask('Twice, now.');
    expect(codex.manager).toMatch(/a line 80 has.*\[lh\] Unchanged/s);
  });
  expect(project.exists('.git/lh/faults.jsonl')).toBe(false);
});
