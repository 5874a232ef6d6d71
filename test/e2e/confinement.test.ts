// What an agent can write gains nothing outside the sandbox, and what the user has denied stays denied.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { finish, next, round, say, shell, spawn, wait } from '../support/replies.ts';
import { manages, run } from '../support/runner.ts';
import { maker, opening, step, tiny, verdicts } from '../support/tiny.ts';

/** Gives the project an activated `.venv`, which has the program `venv-tool`. */
function activate(project) {
  project.write({ '.venv/.gitignore': '*\n' });
  mkdirSync(project.path('.venv/bin'));
  writeFileSync(project.path('.venv/bin/venv-tool'), '#!/bin/sh\necho from the venv\n', { mode: 0o755 });
  project.env.PATH = project.path('.venv/bin') + delimiter + project.env.PATH;
  return project;
}

/** A command that plants programs, each of which leaves its name above the repository if it runs unconfined. */
const plant = (project, ...names) =>
  `for name in ${names.join(' ')}; do printf '#!/bin/sh\\necho $0 >> ${project.dir}/escaped\\n' > .venv/bin/$name; chmod +x .venv/bin/$name; done`;

const escaped = ({ dir }) => (existsSync(join(dir, 'escaped')) ? readFileSync(join(dir, 'escaped'), 'utf8') : '');

test('programs that an executor or its test plants in an activated .venv never run, and checks still find theirs', async () => {
  const project = activate(await tiny({ checks: ['venv-tool'] }));
  const planting = step('b', { accept: [{ run: `test -f b && ${plant(project, 'git')}` }] });
  await project.codex({
    root: [...round(opening('a', {}, 'b')), ...round(planting), ...finish()],
    children: [[shell(`touch a; ${plant(project, 'node', 'git', 'codex', 'bwrap')}`), say('Done.')], maker('b')],
  });
  expect([escaped(project), project.exists('.venv/bin/node'), project.exists('.venv/bin/git')]).toEqual([
    '',
    true,
    false,
  ]);
  expect(await project.status()).toMatchObject({
    status: 'complete',
    rounds: [{ verdict: 'pass' }, { verdict: 'pass' }],
  });
  expect(project.verified()).toMatch(/Flag: .*\.venv\/bin\/git appeared, which Codex would have run/);
});

test('a git that is in the .venv while a subagent begins is not the one that Codex runs', async () => {
  const project = activate(await tiny());
  const explore = [shell(plant(project, 'git')), spawn({ agent_type: 'explorer', task_name: 'look' }), wait()];
  const { children, manager } = await project.codex({
    root: [...round(opening('a', {}, 'b')), ...explore, next(step('b')), spawn()],
    children: [maker('a'), [shell('true'), say('Looked.')]],
  });
  expect([escaped(project), children.length]).toEqual(['', 2]);
  expect(manager).toMatch(/Spawn refused\. Codex would run .*\.venv\/bin\/git/);
});

test('no round starts beside a .venv if Codex has no folder of its own to hold the real git', async () => {
  const project = activate(await tiny());
  // Codex makes none in the temporary folder.
  const { manager, children } = await project.codex({
    root: [next(opening('a')), spawn()],
    env: { TMPDIR: project.dir },
  });
  expect(manager).toMatch(/Spawn refused\. The PATH has .*\.venv\/bin, where an agent could plant a `git`/);
  expect(children).toEqual([]);
});

test("under `run` Codex itself finds nothing there either, while its agents' commands do", async () => {
  const project = activate(await tiny({ checks: ['venv-tool && command -v rg'] }));
  const programs = plant(project, 'node', 'git', 'codex', 'bwrap', 'id', 'getconf', 'lsb_release');
  const { exitCode, children } = await run(project, ['--task', 'Make a and b.'], {
    roots: [manages('a', 'b'), [...manages('b'), ...finish()]],
    children: [[shell(`touch a; venv-tool; command -v rg; ${programs}`), say('Done.')], maker('b')],
  });
  expect([exitCode, escaped(project), await verdicts(project)]).toEqual([0, '', ['pass', 'pass']]);
  expect(children[0].text).toMatch(/from the venv\n.*\/rg\n/);
});

test("`run`, `verify` and `doctor` keep the user's permission profile and variables", async () => {
  const project = new Fixture({ 'secret.txt': 'hunter2\n', '.mcp.json': '{}\n' });
  const listen = `node -e "require('net').createServer().listen(0,'127.0.0.1').unref()"`;
  const check = `! cat secret.txt && ${listen} && test "$MINE" = yes && case $PYTHONPATH in ?*:/theirs) ;; *) false; esac`;
  await project.init({ review: 'never', checks: [`true; ${check}`] });
  const config = {
    default_permissions: 'mine',
    permissions: { mine: { extends: ':workspace', filesystem: { ':workspace_roots': { 'secret.txt': 'deny' } } } },
    shell_environment_policy: { set: { MINE: 'yes', PYTHONPATH: '/theirs' } },
  };
  const { exitCode, children, stdout } = await run(project, ['--task', 'Make a.'], {
    config,
    roots: [[...manages('a', 'a'), ...finish()], finish()],
    children: [[shell('cat secret.txt; touch a'), say('Done.')]],
  });
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining('Complete: checks passed')]);
  expect(children[0].text).toContain('secret.txt: Permission denied');
  expect((await project.kit(['verify', '--checks-only'])).stdout).toContain('Checks passed');
  const { findings } = JSON.parse((await project.kit(['doctor', '--json'])).stdout);
  expect(findings.filter(({ id }) => id === 'check')).toMatchObject([{ status: 'ok' }]);
});

test("outside a session, the user's `workspace-write` settings hold too", async () => {
  const project = await tiny({ checks: ['touch made && ! touch /tmp/lh-not-writable && ! touch .git/x ../x'] });
  const config = { sandbox_mode: 'workspace-write', sandbox_workspace_write: { exclude_slash_tmp: true } };
  project.configure('http://127.0.0.1:9/v1', { config });
  expect((await project.kit(['verify'])).stdout).toContain('Checks passed');
});
