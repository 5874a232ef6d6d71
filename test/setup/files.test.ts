import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxDenial } from '../../src/audit/judge/denied.ts';
import { windowsCodex } from '../../src/hosts/codex/binary.ts';
import { whyHidden } from '../../src/hosts/codex/instructions.ts';
import { applyChanges } from '../../src/setup/changes.ts';
import { scratch } from '../support/scratch.ts';
import { contents } from '../support/setup.ts';

function folderWith(files) {
  const dir = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text, { mode: 0o600 });
  }
  return dir;
}

test.each([
  ['cannot be written', { name: 'kept/below', text: undefined }],
  ['was edited meanwhile', { name: 'kept', text: 'as it was planned' }],
])('when the last file %s, the earlier changes are taken back', (_name, last) => {
  const dir = folderWith({ edited: 'old', removed: 'old', kept: 'old' });
  const before = contents(dir);
  const changes = [
    { name: 'edited', text: 'old', next: 'new' },
    { name: 'removed', text: 'old', next: undefined },
    { name: 'a/b/created', text: undefined, next: 'new' },
    { ...last, next: 'new' },
  ].map((change) => ({ ...change, path: join(dir, change.name) }));
  expect(() => applyChanges(changes)).toThrow(/^kept.* could not be written.*Nothing was changed/);
  expect(contents(dir)).toEqual(before);
});

const EXE = 'vendor/x86_64-pc-windows-msvc/bin/codex.exe';

test.each([
  ['a global npm', 'bin', '%dp0%\\node_modules', 'bin/node_modules/@openai/codex/node_modules'],
  ["a project's own", 'node_modules/.bin', '%dp0%\\..', 'node_modules'],
  ['a pnpm', 'bin', '%~dp0\\global\\5\\node_modules', 'bin/global/5/node_modules'],
])('%s codex.cmd leads to the real executable', (_name, bin, modules, platformHome) => {
  const script = `${modules}\\@openai\\codex\\bin\\codex.js`;
  const exe = `${platformHome}/@openai/codex-win32-x64/${EXE}`;
  const dir = folderWith({
    [`${bin}/codex.cmd`]: `@ECHO off\r\n"%dp0%\\node.exe" "${script}" %*\r\n`,
    [join(bin, ...script.split('\\').slice(1))]: '',
    [exe]: '',
    'later/codex.exe': '',
  });
  expect(windowsCodex([dir, join(dir, bin), join(dir, 'later')], 'x64')).toBe(join(dir, exe));
});

test("the instructions of the folders above use up the same limit as a package's own", () => {
  const top = folderWith({ 'AGENTS.md': 'x'.repeat(30_000), 'api/AGENTS.md': '' });
  expect(whyHidden(top, join(top, 'api'), 2768, {})).toBeUndefined();
  expect(whyHidden(top, join(top, 'api'), 2769, {})).toContain('32768 bytes');
  expect(whyHidden(top, join(top, 'api'), 2769, { project_doc_max_bytes: 65_536 })).toBeUndefined();
});

test.each([
  ['Error: spawnSync /bin/sh EPERM', true],
  ['listen tcp 127.0.0.1:0: socket: operation not permitted', true],
  ['E  PermissionError: [Errno 1] Operation not permitted\n\n/usr/lib/python3.11/socket.py:232: PermissionError', true],
  ['File "socket.py", line 232, in __init__\nPermissionError: [Errno 1] Operation not permitted', true],
  ['Os { code: 1, kind: PermissionDenied, message: "Operation not permitted" }', true],
  ["PermissionError: [Errno 1] Operation not permitted: '/etc/hosts'", false],
  ["EPERM: operation not permitted, chmod 'a'", false],
  ['AssertionError: the socket was not closed', false],
])('the network is blamed for %j: %s', (output, blamed) => {
  expect(sandboxDenial(output) !== undefined).toBe(blamed);
});
