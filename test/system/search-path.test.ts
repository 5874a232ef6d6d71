import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { entriesFor, loopCommand } from '../../src/hosts/codex/entries.ts';
import { sessionExposure } from '../../src/hosts/codex/exposure.ts';
import { SERVER } from '../../src/hosts/launcher.ts';
import { guarded } from '../../src/system/search-path.ts';
import { scratch } from '../support/scratch.ts';

describe.skipIf(process.platform === 'win32')('a PATH with folders that an agent can write (POSIX)', () => {
  const top = scratch();
  const at = (name) => join(top, name);
  const root = at('a [repo]');
  for (const name of ['bin', 'sub', '.git', '..odd']) mkdirSync(join(root, name), { recursive: true });
  for (const name of ['tools', 'a [repo]-tools', 'temporary/bin']) mkdirSync(at(name), { recursive: true });
  symlinkSync(join(root, 'bin'), at('link-in'));
  symlinkSync(at('tools'), join(root, 'link-out'));
  const program = (path, script = '') => writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  program(at('tools/node'), 'echo "$PWD"; echo "$PATH"; echo "$LH_PATH"');
  program(at('tools/git'));
  program(join(root, 'bin/node'), 'echo planted');

  const inRoot = ['', 'bin', 'not-yet', '..odd', 'link-out'].map((name) => join(root, name));
  const PATH = [at('temporary/bin'), '.', '', 'bin', at('link-in'), ...inRoot, at('*'), at('a [repo]-tools')];
  const safe = [at('tools'), at('a [repo]-tools'), at('temporary/bin')].join(delimiter);
  const start = ([file, ...args], path) => {
    const env = { PATH: path.join(delimiter), TMPDIR: at('temporary') };
    return execFileSync(file, args, { cwd: join(root, 'sub'), env, encoding: 'utf8' });
  };
  const stub = (name, value) => {
    vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
  };

  test("the repository's folders go, temporary ones come last, and links are followed", () => {
    stub('TMPDIR', at('temporary'));
    expect(guarded(root, PATH.join(delimiter))).toBe(safe);
  });

  test('the hook entries and their server do the same before they start Node, and keep the PATH for the checks', () => {
    const { command, args } = entriesFor('linux').mcp_servers[SERVER.name];
    for (const argv of [
      ['/bin/sh', '-c', loopCommand('linux')],
      ['/bin/bash', '--norc', '-c', loopCommand('darwin')],
      [command, ...args],
    ]) {
      expect(start(argv, PATH)).toBe(`${join(root, 'sub')}\n${safe}\n${PATH.join(delimiter)}\n`);
    }
  });

  test('with no other Node, the hook says so and starts none', () => {
    const answer = JSON.parse(start(['/bin/sh', '-c', loopCommand('linux')], [join(root, 'bin')]));
    expect(answer).toEqual({ systemMessage: expect.stringMatching(/no node or no git outside the repository/) });
  });

  test('entries that guard nothing are open only to a folder that is searched before the real programs', () => {
    stub('PATH', at('tools'));
    const [venv, tools] = [join(root, 'not-yet'), at('tools')];
    expect(sessionExposure(root, [venv, tools], false)).toEqual({ cause: 'entries', path: venv });
    expect(sessionExposure(root, ['', tools], false)).toEqual({ cause: 'entries', path: '.' });
    expect(sessionExposure(root, [tools, venv], false)).toBeUndefined();
    expect(sessionExposure(root, [venv, tools], true)).toBeUndefined();
  });

  test('no entries help against a git or a Codex that an agent can write', () => {
    stub('PATH', at('tools'));
    const [git, codex] = [join(root, '..odd/git'), join(root, 'sub/codex')];
    for (const path of [git, codex]) program(path);
    expect(sessionExposure(root, [dirname(git), at('tools')], true)).toEqual({ cause: 'git', path: git });
    stub('LH_PATH', dirname(codex));
    expect(sessionExposure(root, [at('tools')], true)).toEqual({ cause: 'codex', path: codex });
  });
});

test('Windows, which has no sh, starts Node itself', () => {
  expect(loopCommand('win32')).toMatch(/^node -e "/);
  expect(entriesFor('win32').mcp_servers[SERVER.name].command).toBe('node');
  // The hooks are the same on all systems, so that a team can share them.
  expect(entriesFor('win32').hooks).toEqual(entriesFor('darwin').hooks);
});
