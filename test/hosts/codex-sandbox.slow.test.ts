// Codex's sandbox, started as the kit starts it, with no agent.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { exposureText, pinGit } from '../../src/hosts/codex/exposure.ts';
import { CODEX } from '../../src/hosts/codex/host.ts';
import { mayBeProxied } from '../../src/hosts/codex/proxy.ts';
import { findProject } from '../../src/project/project.ts';
import { enterEnvironment } from '../support/environment.ts';
import { Fixture } from '../support/fixture.ts';
import { kit } from '../support/in-process.ts';
import { OPEN, PRIVATE, reachScript } from '../support/reach.ts';
import { configureUser } from '../support/setup.ts';
import { READ_ALL } from '../support/simulated-thread.ts';
import { tiny } from '../support/tiny.ts';

describe.skipIf(process.platform !== 'linux')('the network of checks', () => {
  test.each([
    ['the default sandbox', 'restricted', false, PRIVATE],
    // The transcript says the same with the proxy on as with an open network.
    ['a network that may be behind the proxy', 'enabled', false, PRIVATE],
    ['`network = true`', 'restricted', true, OPEN],
  ])('in a session with %s', async (_, network, isAllowed, reached) => {
    const project = new Fixture(await reachScript());
    onTestFinished(enterEnvironment(project.env));
    const entries = [READ_ALL, { path: { type: 'path', path: project.repo }, access: 'write' }];
    const permission_profile = { type: 'managed', file_system: { type: 'restricted', entries }, network };
    const transcript = join(project.home, 'rollout.jsonl');
    writeFileSync(
      transcript,
      JSON.stringify({ type: 'turn_context', payload: { cwd: project.repo, permission_profile } }),
    );
    const sandbox = CODEX.session(await findProject(project.repo), { session: 'a', transcript }).sandbox({
      network: isAllowed,
    });
    await project.exec(sandbox(['sh', '-c', 'node reach.js > reached']));
    expect(project.read('reached').trim()).toBe(reached);
  });

  test.each([
    ['listens on a port', "require('net').createServer().listen(0, '127.0.0.1', () => console.log())", true],
    ['listens on none', 'console.log()', false],
  ])('a Codex that %s is known to run the proxy or not, whichever setting turned it on', async (_, code, isProxied) => {
    const host = spawn(process.execPath, ['-e', `${code}; process.stdin.resume()`]);
    onTestFinished(() => void host.kill());
    await once(host.stdout, 'data');
    expect(mayBeProxied({ pid: host.pid })).toBe(isProxied);
  });
});

test('a .venv is left open if Codex has no folder of its own to hold the real git', () => {
  const project = new Fixture();
  onTestFinished(enterEnvironment(project.env));
  const [venv, links] = [project.path('.venv/bin'), join(project.home, 'codex-arg0x')];
  const folders = [venv, ...project.env.PATH.split(delimiter)];
  expect(exposureText(pinGit(project.repo, folders))[0]).toMatch(
    /The PATH has .*\.venv\/bin, where an agent could plant a `git`/,
  );
  mkdirSync(links);
  expect(pinGit(project.repo, [links, ...folders])).toBeUndefined();
});

test("`verify` and `doctor` keep the user's permission profile and variables", async () => {
  const listen = `node -e "require('net').createServer().listen(0,'127.0.0.1').unref()"`;
  const check = `! cat secret.txt && ${listen} && test "$MINE" = yes && case $PYTHONPATH in ?*:/theirs) ;; *) false; esac`;
  const project = await tiny({ checks: [`true; ${check}`] }, { 'secret.txt': 'hunter2\n', '.mcp.json': '{}\n' });
  configureUser(project, {
    default_permissions: 'mine',
    permissions: { mine: { extends: ':workspace', filesystem: { ':workspace_roots': { 'secret.txt': 'deny' } } } },
    shell_environment_policy: { set: { MINE: 'yes', PYTHONPATH: '/theirs' } },
  });
  expect((await kit(project, ['verify', '--checks-only'])).stdout).toContain('Checks passed');
  const { findings } = JSON.parse((await kit(project, ['doctor', '--json'])).stdout);
  expect(findings.filter(({ id }) => id === 'check')).toMatchObject([{ status: 'ok' }]);
});

test("outside a session, the user's `workspace-write` settings hold too", async () => {
  const project = await tiny({ checks: ['touch made && ! touch /tmp/lh-not-writable && ! touch .git/x ../x'] });
  const config = { sandbox_mode: 'workspace-write', sandbox_workspace_write: { exclude_slash_tmp: true } };
  configureUser(project, config);
  expect((await kit(project, ['verify'])).stdout).toContain('Checks passed');
});
