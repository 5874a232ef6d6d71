import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { sketchRun } from '../support/sketched-run.ts';
import { until } from '../support/tiny.ts';
import { spawnWeb, startWeb, type Web } from '../support/workbench.ts';

const SCRIPT = '<svg xmlns="http://www.w3.org/2000/svg"><script>localStorage.setItem("ran", "yes")</script></svg>';

const fixture = new Fixture({ 'a.txt': 'a\n' });
const earlier = await sketchRun(fixture);
let web: Web;
let latest: Awaited<ReturnType<typeof sketchRun>>;

beforeAll(async () => {
  await earlier.record({ type: 'abandoned', why: 'Superseded.' });
  latest = await sketchRun(fixture);
  await latest.rounds({ files: { 'a.txt': 'b\n' }, log: 'The log.', left: { 'logo.svg': Buffer.from(SCRIPT) } });
  web = await startWeb(fixture);
});
afterAll(() => web.close());

const nothingStarted = async () => expect((await web.get('overview')).launch).toBeNull();

test('without the token, every address under /api/ is refused, known or not', async () => {
  const at = `runs/${latest.id}`;
  const reads = ['overview', at, `${at}/rounds/1`, `${at}/changes`, `${at}/logs/check-1.log`, 'unknown', ''];
  const writes = ['start', 'note', 'stop', ...['resume', 'preview', 'rollback', 'abandon'].map((to) => `${at}/${to}`)];
  for (const authorization of [null, 'Bearer ', `Bearer ${web.token.slice(0, -1)}`, `Bearer ${web.token}0`]) {
    const headers = { authorization, cookie: `token=${web.token}` };
    const answers = await Promise.all([
      ...reads.map((path) => web.call(`/api/${path}?token=${web.token}`, { headers })),
      ...writes.map((path) => web.call(`/api/${path}`, { headers, body: { text: 'Go' } })),
    ]);
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([401]));
  }
  for (const path of ['/%61pi/overview', '//api/overview', '/x/../api/overview', '/API/overview', '/']) {
    const { text } = await web.call(path, { headers: { authorization: null } });
    for (const secret of [latest.id, web.token]) expect(text).not.toContain(secret);
  }
  await nothingStarted();
  expect((await web.get(at)).unreadNotes).toEqual([]);
});

test('a foreign Host or Origin is refused even with the token', async () => {
  const status = async (headers, path = '/api/overview') => (await web.call(path, { headers })).status;
  for (const host of ['rebound.example', `127.0.0.1.example:${web.port}`, `localhost.example:${web.port}`]) {
    expect([await status({ host }), await status({ host }, '/')]).toEqual([403, 403]);
  }
  for (const origin of ['https://other.example', 'null', 'http://127.0.0.1:1', `${web.origin}.example`]) {
    expect((await web.call('/api/start', { headers: { origin }, body: { text: 'Go' } })).status).toBe(403);
  }
  await nothingStarted();
  expect(await status({ origin: web.origin })).toBe(200);
  expect(await status({ host: 'localhost:9000', origin: 'http://localhost:9000' })).toBe(200);
});

test.runIf(process.platform === 'linux')('it listens on 127.0.0.1 and nowhere else', () => {
  const port = Number(web.port).toString(16).toUpperCase().padStart(4, '0');
  const tables = ['/proc/net/tcp', '/proc/net/tcp6'].filter(existsSync).map((file) => readFileSync(file, 'utf8'));
  expect(tables.join('').match(new RegExp(`\\w+(?=:${port} 0+:0000 0A)`, 'g'))).toEqual(['0100007F']);
});

test('pages and refusals alike forbid outside content, framing, referrers and caching', async () => {
  for (const answer of [web.call('/'), web.call('/api/overview', { headers: { authorization: null } })]) {
    const { headers } = await answer;
    expect(headers).toMatchObject({
      'referrer-policy': 'no-referrer',
      'x-frame-options': 'DENY',
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
    expect(headers['content-security-policy']).toMatch(
      /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
    );
    expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|http/);
    expect(headers).not.toHaveProperty('access-control-allow-origin');
  }
});

test('a body past the limit is refused, whether or not it gives its length', async () => {
  const body = { text: 'x'.repeat(300 * 1024) };
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
    const { status, json } = await web.call('/api/start', { body, headers });
    expect([status, json.error]).toEqual([413, expect.stringContaining('256 KB')]);
  }
  await nothingStarted();
});

test('no name leads out of the logs folder or the page folder', async () => {
  const logs = `/api/runs/${latest.id}/logs`;
  symlinkSync(fixture.path('a.txt'), join(latest.store.logs(latest.id), 'link.log'));
  expect((await web.call(`${logs}/check-1.log`)).json).toEqual({ text: 'The log.' });
  const names = ['..%2Fjournal.jsonl', '..%5Cjournal.jsonl', '../journal.jsonl', 'link.log', 'check-1.log%00'];
  const paths = [
    ...[...names, encodeURIComponent(fixture.path('a.txt'))].map((name) => `${logs}/${name}`),
    `/api/runs/..%2Fruns%2F${latest.id}/logs/check-1.log`,
    ...['/../install.js', '/..%2Finstall.js', '/%2e%2e/install.js', '/.build'],
  ];
  for (const path of paths) expect([400, 404, 410], path).toContain((await web.call(path)).status);
});

test('only a file on the record is served, and never as anything that a browser would draw', async () => {
  const ask = (file, call) => web.call(`/api/runs/${latest.id}/artifact?file=${encodeURIComponent(file)}`, call);
  expect(await ask('files-1/logo.svg')).toMatchObject({
    text: SCRIPT,
    headers: {
      'content-type': 'application/octet-stream',
      'content-disposition': 'attachment',
      'x-content-type-options': 'nosniff',
    },
  });
  expect((await ask('files-1/logo.svg', { headers: { authorization: null } })).status).toBe(401);
  for (const file of ['', 'check-1.log', '../journal.jsonl', 'files-1/../check-1.log'])
    expect((await ask(file)).status, file).toBe(404);
  rmSync(join(latest.store.logs(latest.id), 'files-1'), { recursive: true });
  expect((await ask('files-1/logo.svg')).status).toBe(410);
});

test.each([
  [{ text: 'Go', settings: { model: '--dangerously-bypass-approvals-and-sandbox' } }, "is not a model's name"],
  [{ text: 'Go', settings: { 'executor-model': 'a --json' } }, "is not a model's name"],
  [{ text: 'Go', settings: { effort: 'high"\nsandbox_mode="x' } }, 'is not a reasoning effort'],
  [{ text: 'Go', settings: { 'reviewer-agent': 'sh' } }, '"sh" is not an agent. Give one of codex, claude'],
  [{ text: 'Go', settings: { agent: '' } }, 'is not an agent'],
  [{ text: 'Go', settings: { 'max-rounds': '-1' } }, '"-1" is not a limit'],
  [{ text: 'Go', settings: { task: '@a.txt' } }, 'has no field task'],
  [{ text: ['Go'] }, 'text: must be text'],
  [{ text: ' \n' }, 'The task is empty'],
  ['{"text":', 'not JSON'],
])('%j starts nothing, and is told why', async (body, why) => {
  const { status, json } = await web.call('/api/start', { body });
  expect([status, json.error]).toEqual([400, expect.stringContaining(why)]);
  await nothingStarted();
});

test('no text from a request reaches git', async () => {
  const at = `/api/runs/${latest.id}/changes`;
  for (const path of [`${at}?round=--output=leak`, `${at}/--output=leak`, `${at}?offset=-1`]) {
    expect((await web.call(path)).status).toBe(400);
  }
  expect(fixture.exists('leak')).toBe(false);
});

test('a rollback needs its own fresh preview, the latest run, and nobody at work', async () => {
  const post = (to, body, { id } = latest) => web.call(`/api/runs/${id}/${to}`, { body });
  const request = { move: 'rollback', round: 0 };
  expect((await post('rollback', { plan: 'made up' })).status).toBe(409);
  for (const to of ['resume', 'abandon']) expect((await post(to, { text: '' }, earlier)).status).toBe(409);
  expect((await post('preview', request, earlier)).status).toBe(409);

  const stale = (await post('preview', request)).json;
  expect(stale.files.items).toEqual([{ path: 'a.txt', status: 'modified' }]);
  fixture.write({ 'mine.txt': 'Written after the preview.\n' });
  expect((await post('rollback', { plan: stale.plan })).json.error).toContain('moved since the preview');

  const { plan } = (await post('preview', request)).json;
  await latest.start();
  expect((await post('rollback', { plan })).json.error).toContain('A Codex session is at work');
  expect([fixture.read('a.txt'), fixture.exists('mine.txt')]).toEqual(['b\n', true]);
});

test('a port that is in use or is no port gets a clear error', async () => {
  const [taken, wrong] = await Promise.all([web.port, '70000'].map((port) => fixture.kit(['web', '--port', port])));
  expect([taken.exitCode, taken.stdout, wrong.exitCode]).toEqual([2, '', 2]);
  expect(taken.stderr).toContain(`Port ${web.port} is in use`);
  expect(wrong.stderr).toContain('up to 65535');
});

test("the browser's command line holds no token, only an address that works once", async () => {
  const [bin, opened] = [join(fixture.dir, 'bin'), join(fixture.dir, 'opened')];
  mkdirSync(bin);
  for (const name of ['xdg-open', 'open']) {
    writeFileSync(join(bin, name), `#!/bin/sh\necho "$@" > '${opened}'\n`, { mode: 0o755 });
  }
  const other = await spawnWeb(fixture, [], { PATH: bin + delimiter + fixture.env.PATH });
  onTestFinished(other.close);
  await until(() => existsSync(opened) && readFileSync(opened, 'utf8').endsWith('\n'));
  const { pathname, href } = new URL(readFileSync(opened, 'utf8'));
  const follow = async (path) => (await other.call(path, { headers: { authorization: null } })).headers.location;
  expect(other.token).toMatch(/^[0-9a-f]{48}$/);
  expect(other.token).not.toBe(web.token);
  expect(href).not.toContain(other.token);
  expect(await follow('/invitation/guess')).toBe('/');
  expect([await follow(pathname), await follow(pathname)]).toEqual([`/#token=${other.token}`, '/']);
  expect((await other.close()).exitCode).toBe(0);
});
