// An application whose tests need a database on the host, and skip themselves without it.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { finish, next, round, say, spawn, write } from '../support/replies.ts';
import { hasServices, psql, type Services, startServices } from '../support/services.ts';
import { maker, opening, step, tiny, verdicts } from '../support/tiny.ts';

describe.skipIf(process.platform !== 'linux' || !hasServices)('a database on the loopback', () => {
  let services: Services;
  beforeAll(async () => {
    services = await startServices();
  });
  afterAll(() => services.stop());

  const application = () =>
    tiny(
      { checks: [{ name: 'test', run: 'node --test' }] },
      {
        'total.sql': 'select 2 + 3;\n',
        'a.test.js': `const { test } = require('node:test');
const { status, stdout } = require('child_process').spawnSync('sh', ['-c', '${psql(services.postgres)} -f total.sql']);
test('starts', () => {});
test('adds up', { skip: status === 2 }, () => require('assert').equal(String(stdout), '5\\n'));
`,
      },
    );
  const breaker = [write({ a: 'a', 'total.sql': 'select 2 - 3;' }), say('Done.')];

  test('doctor and the first rehearsal name its port; with the line, broken code fails', async () => {
    const project = await application();
    const line = `ports = [${services.postgres}]`;
    const doctor = await project.kit(['doctor']);
    expect([doctor.exitCode, doctor.stdout]).toEqual([1, expect.stringContaining(line)]);

    await project.play({ confined: true, root: [next(opening('a')), spawn()] });
    expect((await project.status()).pause.why).toMatch(/verifies nothing\. It tried port \d+ of this machine/);
    expect((await project.status()).pause.why).toContain(line);

    project.write({ '.codex/lh.toml': `${line}\n` });
    const mender = [write({ 'total.sql': 'select 2 + 3;' }), say('Done.')];
    const root = [...round(step('a')), ...round(step('a')), ...finish()];
    await project.play({ confined: true, prompt: 'Go on.', root, children: [breaker, mender] });
    expect(await verdicts(project)).toEqual(['fail', 'pass']);
    expect((await project.status()).finalAudit.outcome).toBe('checks passed');
  });

  test('a user who goes on without it is never told that the checks passed', async () => {
    const project = await application();
    await project.play({ confined: true, root: [next(opening('a')), spawn()] });
    const root = [...round(step('a')), ...finish()];
    await project.play({ confined: true, prompt: 'Go on anyway.', root, children: [maker('a')] });
    expect((await project.status()).finalAudit.outcome).toContain(`verified nothing without port ${services.postgres}`);
    expect(project.verified()).not.toMatch(/checks passed/i);
  });
});
