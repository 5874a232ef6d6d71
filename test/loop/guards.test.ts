import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { objectionTo } from '../../src/loop/tool-calls/guards.ts';
import { mayEdit } from '../../src/loop/tool-calls/may-edit.ts';
import { NO_ROUND, NOT_YOUR_FOLDER, OUT_OF_TIME } from '../../templates/executor.ts';

const RUN = {
  status: 'open',
  roundTurns: ['t1'],
  spent: ['old'],
  round: { verdict: 'running', agent: 'live', deadline: 1000 },
};
const ask = (agent, paths, { turn = 't1', now = 0, ...run } = {}) =>
  objectionTo({ agent, turn, paths }, { ...RUN, ...run }, '/repo', now);

describe('the manager', () => {
  test('may not slip an edit in beside its contract', () => {
    expect(ask(null, ['/repo/.lh-state/next.yaml', '/repo/src/a.js'])).toContain(join('src', 'a.js'));
    expect(ask(null, ['/repo/..hidden'])).toContain('..hidden');
    expect(ask(null, ['/repo/.lh-state-old/a'])).toContain('.lh-state-old');
  });
  test('may write its contract in any folder, and anything outside the repository', () => {
    expect(ask(null, ['/repo/pkg/.lh-state/next.yaml', '/tmp/notes', '/repo-2/a'])).toBeUndefined();
  });
  test('edits freely in a turn that runs no round, and once the run is over', () => {
    expect(ask(null, ['/repo/a'], { turn: 't2' })).toBeUndefined();
    expect(ask(null, ['/repo/a'], { status: 'complete' })).toBeUndefined();
  });
});

describe('a subagent', () => {
  test('is refused even a read once it is superseded or out of time', () => {
    expect(ask('old', [])).toBe(NO_ROUND);
    expect(ask('live', [], { now: 1001 })).toBe(OUT_OF_TIME);
    expect(ask('live', ['/repo/a'], { now: 1000 })).toBeUndefined();
  });
  test('may not edit the state folder as an executor', () => {
    expect(ask('live', ['/repo/a', '/repo/pkg/.lh-state/verified.md'])).toBe(NOT_YOUR_FOLDER);
  });
  test("is not held to another's deadline", () => {
    expect(ask('explorer', [], { now: 5000 })).toBeUndefined();
  });
});

describe('a shell command', () => {
  test.each([
    "cat > a.js <<'E'\nx\nE",
    'echo x>>a',
    "sed -i 's/a/b/' a",
    "sed -E -i.bak 's/a/b/' a",
    'perl -pi -e s/a/b/ a',
    'cd src && mv a b',
    'git apply p',
    'npm pkg set a=b',
    'npx prettier --write .',
    'gofmt -w .',
    'cargo fmt',
    "python3 - <<'E'\nx\nE",
    'node -e "x"',
    "bash -lc 'echo x > a'",
    'find . -name x -exec rm {} +',
    "python3 <<'E'\nx\nE",
  ])('may edit: %s', (command) => expect(mayEdit({ tool: 'shell', command })).toBe(true));
  test.each([
    'npm test 2>&1 | tail',
    'ls 2>/dev/null',
    "sed -n '1,80p' src/my-index.js",
    "rg -n '=>' src",
    'rg -w name src',
    'sort -u a',
    'git diff',
    'python -m pytest -q',
    'cat format.js',
    "rg '>>>>>>> rm ' src",
    'git log --format="%an <%ae>"',
  ])('costs no snapshot: %s', (command) => expect(mayEdit({ tool: 'shell', command })).toBe(false));
});
