// What the kit decides by the platform, for all three, whichever one runs the test.

import { execFileSync } from 'node:child_process';
import { fstatSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { sandboxDenial } from '../src/audit/judge/denied.ts';
import { snapshotRepoConfig } from '../src/git/snapshot-repo.ts';
import { ruleGlobs } from '../src/hosts/codex/access.ts';
import { systemFolder } from '../src/hosts/codex/config-files.ts';
import { lsofShowsListener } from '../src/hosts/codex/proxy.ts';
import { workspaceSandbox } from '../src/hosts/codex/sandbox.ts';
import { samePath } from '../src/hosts/codex/trust.ts';
import { renameOver } from '../src/system/files.ts';
import { whyNoNamespaces } from '../src/system/namespaces.ts';
import { hasPosixShell, hasProc, linkKind, opener, programFile, treeKiller, wakeLock } from '../src/system/platform.ts';
import { shellArgv, shellOn } from '../src/system/shell.ts';
import { invocationsIn } from '../src/system/shell-text/invocations.ts';
import { quoteOn } from '../src/system/shell-text/quote.ts';
import { detectChecks } from '../src/toolchains/detect.ts';
import { probeEnv } from '../src/toolchains/probes/install.ts';
import { openLog } from '../src/workspace/run/log.ts';
import { scratch } from './support/scratch.ts';

function gitSetting(platform, key) {
  const file = join(scratch(), 'config');
  writeFileSync(file, snapshotRepoConfig(platform, 'sha1'));
  return execFileSync('git', ['config', '-f', file, '--default', 'unset', key], { encoding: 'utf8' }).trim();
}

function renameOfBusyFile(platform) {
  const rename = vi.fn().mockImplementationOnce(() => {
    throw Object.assign(new Error('refused'), { code: 'EPERM' });
  });
  try {
    renameOver('a', 'b', platform, rename);
    return 'replaced';
  } catch (error) {
    return error.message;
  }
}

const wordsOf = (command, platform) => invocationsIn(command, { platform }).map(({ words }) => words.join(' '));

function codexProxy(platform) {
  const argv = workspaceSandbox(
    scratch(),
    { network: false, loopback: true, hosts: ['api.test:81'] },
    platform,
  )(['true']);
  return ['allow_local_binding=true', '"api.test"="allow"'].map((words) => argv.join(' ').includes(words));
}

const ENV = { SHELL: '/bin/zsh', SystemRoot: 'D:\\Win', ProgramData: 'D:\\Data' };

/** Each row has the answer for Linux, the one for macOS where that differs, and the one for Windows. */
test.each([
  ['two spellings of one path', (on) => samePath('\\\\?\\C:\\Repo', 'c:/repo', on), false, true],
  ['the shell', (on) => shellOn(on, ENV, () => false), '/bin/zsh', 'powershell'],
  ['the shell beside PowerShell 7', (on) => shellOn(on, ENV, (file) => file === 'pwsh.exe'), '/bin/zsh', 'pwsh'],
  ['the shell for a user of fish', (on) => shellOn(on, { SHELL: '/bin/fish' }, () => false), 'sh', 'powershell'],
  ['a quoted word', (on) => quoteOn(on, "a'b’"), "'a'\\''b’'", "'a''b’’'"],
  ['whether scripts for sh run', hasPosixShell, true, false],
  ['whether there is a /proc', hasProc, true, false, false],
  ['the words of a check', (on) => wordsOf('node .\\test\\run.js', on), ['node .testrun.js'], ['node ./test/run.js']],
  ["a program's file", (on) => programFile(on, 'ruff'), 'ruff', 'ruff.exe'],
  ['the opener of an address', opener, 'xdg-open', 'open', 'explorer'],
  ['what ends a tree of processes', (on) => treeKiller(on, ENV), undefined, 'D:\\Win\\System32\\taskkill.exe'],
  [
    'what keeps the machine awake',
    (on) => wakeLock(on, 7),
    undefined,
    ['/usr/bin/caffeinate', ['-i', '-w', '7']],
    undefined,
  ],
  [
    'the least that lets a test listen',
    (on) => sandboxDenial('listen EPERM: operation not permitted 0.0.0.0:80', on).allowedBy,
    undefined,
    'loopback',
    undefined,
  ],
  ["what Codex's proxy lets through", codexProxy, [false, false], [true, true], [false, false]],
  ['the link to a folder', (on) => linkKind(on, true), 'symlink', 'junction'],
  ['the link to a file', (on) => linkKind(on, false), 'symlink', 'copy'],
  ['the rename over a file that is open', renameOfBusyFile, 'refused', 'replaced'],
  ["an administrator's settings", (on) => systemFolder(on, ENV), '/etc/codex', 'D:\\Data\\OpenAI\\Codex'],
  ['a denial with backslashes', (on) => ruleGlobs(['C:\\r\\**\\*.env'], on)('C:\\r\\a\\.env'), false, true],
  ['executable bits in a snapshot', (on) => gitSetting(on, 'core.filemode'), 'true', 'false'],
  ['long paths in a snapshot', (on) => gitSetting(on, 'core.longpaths'), 'unset', 'true'],
  ['links in a snapshot', (on) => gitSetting(on, 'core.symlinks'), 'unset', 'true'],
  ['whether a check gets another PATH', (on) => 'PATH' in probeEnv(scratch(), { Path: 'C:\\bin' }, on), true, false],
  [
    'whether a refused socket is put down to the system',
    (on) => sandboxDenial('listen: operation not permitted', on).cause.includes('on this system'),
    false,
    true,
    true,
  ],
])('%s', (_name, decide, ...answers) => {
  expect(['linux', 'darwin', 'win32'].map((on) => decide(on))).toEqual([answers[0], answers.at(-2), answers.at(-1)]);
});

test('PowerShell gets none of the syntax that 5.1 lacks or misreads, and may run `npm`', () => {
  const script = { command: 'cd web && npm test || exit 2', cwd: 'C:\\r', env: {}, greeting: 'hello' };
  const argv = shellArgv(script, 'win32', 'powershell');
  expect(argv.at(-1)).toMatch(/cd web\n.*\nnpm test\n.*\nexit 2\n/s);
  expect(argv.at(-1)).not.toMatch(/&&|\|\||2>|::/);
  expect(argv.join(' ')).toContain('-ExecutionPolicy RemoteSigned');
});

test.each(['linux', 'darwin', 'win32'])("the protection finds ctest in CMake's check for %s", (platform) => {
  const top = scratch();
  writeFileSync(join(top, 'CMakeLists.txt'), 'project(a)\nenable_testing()\n');
  const [{ run }] = detectChecks(top, top, platform);
  const found = invocationsIn(run, { platform });
  expect(found.at(-1).words[0]).toBe('ctest');
});

test.each([
  [0, 'codex 7 me 9u IPv4 0x1 0t0 TCP 127.0.0.1:3128 (LISTEN)', true],
  [0, 'codex 7 me 9u IPv4 0x1 0t0 TCP 127.0.0.1:5000->127.0.0.1:80 (ESTABLISHED)', false],
  [1, '', true],
])('on macOS, lsof that exits with %s and says %j counts as a proxy: %s', (status, stdout, counts) => {
  expect(lsofShowsListener({ status, stdout })).toBe(counts);
});

test('a log is emptied while a command appends to it, and keeps its start and its end', async () => {
  const path = join(scratch(), 'log');
  const log = openLog(path);
  writeSync(log.fd, `start${'x'.repeat(9_000_000)}`);
  await expect.poll(() => fstatSync(log.fd).size, { timeout: 60_000 }).toBe(0);
  writeSync(log.fd, '\x1b]8;;file:///my repo/a\x1b\\end\x1b]8;;\x1b\\');
  expect(log.close().replace(/x+/g, 'x')).toBe('startx…\n[… output cut here …]\n…xend');
});

test.each([
  [{ '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1\n' }, /^AppArmor/],
  [{ '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '0\n', '/.dockerenv': '' }, /^This is a container/],
  [{ '/proc/sys/user/max_user_namespaces': '63000\n' }, /^undefined/],
])('with %j, a sandbox that does not start is put down to %s', (files, cause) => {
  expect(String(whyNoNamespaces('linux', (path) => files[path]))).toMatch(cause);
  expect(whyNoNamespaces('darwin', (path) => files[path])).toBeUndefined();
});
