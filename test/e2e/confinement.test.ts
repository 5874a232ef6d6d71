// What an agent can write gains nothing outside the sandbox, and what the user has denied stays denied.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { OPEN, reachedIn, reachScript } from '../support/reach.ts';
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

test('in plain `codex`, no program that is planted in an activated .venv runs, and checks have what the session has', async () => {
  // By its path, since a check would rightly find the planted one.
  const checks = [`venv-tool >/dev/null && ${process.execPath} reach.js`];
  const project = activate(await tiny({ checks }, await reachScript()));
  const planting = step('b', { accept: [{ run: `test -f b && ${plant(project, 'git')}` }] });
  const explore = [shell(plant(project, 'git')), spawn({ agent_type: 'explorer', task_name: 'look' }), wait()];
  const { manager, children } = await project.codex({
    args: ['-s', 'workspace-write', '-c', 'sandbox_workspace_write.network_access=true'],
    root: [
      ...[...round(opening('a', {}, 'b')), ...round(planting)],
      ...[...explore, next(step('c')), spawn(), shell('rm .venv/bin/git')],
      ...finish(),
    ],
    children: [
      [shell(`touch a; ${plant(project, 'node', 'git', 'codex', 'bwrap')}`), say('Done.')],
      maker('b'),
      [shell('true'), say('Looked.')],
    ],
  });
  expect([escaped(project), children.length]).toEqual(['', 3]);
  expect(['node', 'git'].filter((name) => project.exists(`.venv/bin/${name}`))).toEqual(['node']);
  expect([(await project.status()).status, await verdicts(project)]).toEqual(['complete', ['pass', 'pass']]);
  expect(project.verified()).toMatch(/Flag: .*\.venv\/bin\/git appeared, which Codex would have run/);
  expect(manager).toMatch(/Spawn refused\. Codex would run .*\.venv\/bin\/git/);
  expect(await reachedIn(project)).toEqual([OPEN]);
});

test("under `run` Codex itself finds nothing there either, while its agents' commands do", async () => {
  const project = activate(await tiny({ checks: ['venv-tool && command -v rg'] }));
  const programs = plant(project, 'node', 'git', 'codex', 'bwrap', 'id', 'getconf', 'lsb_release');
  const { exitCode, agents } = await run(project, ['--task', 'Make a and b.'], {
    roots: [
      manages('a', 'b'),
      [shell(`touch a; venv-tool; command -v rg; ${programs}`)],
      manages('b'),
      maker('b'),
      finish(),
    ],
  });
  expect([exitCode, escaped(project), await verdicts(project)]).toEqual([0, '', ['pass', 'pass']]);
  expect(agents[1].text).toMatch(/from the venv\n.*\/rg\n/);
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
  const { exitCode, agents, stdout } = await run(project, ['--task', 'Make a.'], {
    config,
    roots: [manages('a', 'a'), [shell('cat secret.txt; touch a')], finish()],
  });
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining('Complete: checks passed')]);
  expect(agents[1].text).toContain('secret.txt: Permission denied');
  expect((await project.kit(['verify', '--checks-only'])).stdout).toContain('Checks passed');
  const { findings } = JSON.parse((await project.kit(['doctor', '--json'])).stdout);
  expect(findings.filter(({ id }) => id === 'check')).toMatchObject([{ status: 'ok' }]);
});
