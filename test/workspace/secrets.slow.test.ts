import { readdirSync, readFileSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { publishMemory } from '../../src/project/state-folder.ts';
import { openMasked } from '../../src/system/masked-output.ts';
import { Bench } from '../support/bench.ts';
import { RecordedRun } from '../support/recorded-run.ts';

const [TOKEN, LOCAL, NESTED] = ['zq_Fx81kLm20PwYt7Rb3Nc5Hd', 'k9Wm4Tz0Qe7Ya2Lc', 'Jd73hhQp0s'];

const PRINTS = `const { test } = require('node:test'), fs = require('node:fs');
const all = [process.env.SHOP_TOKEN, ...['.env', 'apps/api/.env.local'].map((name) => fs.readFileSync(name))].join(' ');
test('logs in with ' + process.env.SHOP_TOKEN, () => {
  fs.writeFileSync(process.env.LH_ARTIFACTS + '/page.html', all);
  throw new Error(all + '\\n' + '-'.repeat(185) + process.env.SHOP_TOKEN);
});`;

async function shop(): Promise<Bench> {
  const bench = await Bench.of({
    '.gitignore': '.env*\n',
    'a.test.js': PRINTS,
  });
  bench.write({ '.env': `export PAYMENTS="${LOCAL}"\nPORT=3000`, 'apps/api/.env.local': `DB=pg://shop:${NESTED}@db` });
  process.env.SHOP_TOKEN = TOKEN;
  return bench;
}

/** The kit's files that hold the start of a secret. */
function leaks(bench: Bench): string[] {
  const names = readdirSync(bench.repo, { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => /^(\.git\/lh|\.lh-state)\//.test(name) && statSync(bench.path(name)).isFile())
    .filter((name) => [TOKEN, LOCAL, NESTED].some((secret) => bench.read(name).includes(secret.slice(0, 6))));
}

test('what a failing test prints is masked in its result, log, list and artifacts, with or without .gitignore', async () => {
  const bench = await shop();
  bench.auditor.keepsArtifacts = true;
  bench.write({ '.gitignore': null });
  const result = await bench.run('node --test');
  expect(result.list).toEqual(['failed a.test.js > logs in with [secret:SHOP_TOKEN]']);
  expect(result.excerpt).toMatch(/PAYMENTS="\[secret:PAYMENTS\]"\s+PORT=3000 DB=pg:\/\/shop:\[secret:DB\]@db/);
  expect(result.artifacts?.files).toHaveLength(1);
  expect(leaks(bench)).toEqual([]);
});

test('no file holds a secret while the command runs, which is all that a kill would leave', async () => {
  const bench = await shop();
  const running = bench.run('cat .env; until [ -e go ]; do sleep 0.1; done');
  const logs = () => readdirSync(bench.auditor.logs).map((name) => readFileSync(join(bench.auditor.logs, name)));
  await expect.poll(() => logs().join(), { timeout: 60_000 }).toContain('[secret:PAYMENTS]');
  expect(leaks(bench)).toEqual([]);
  bench.write({ go: '' });
  await running;
});

test('a command may use colours, as in the shell, and they hide no secret', async () => {
  const bench = await shop();
  const { log } = await bench.run(`printf '%s\\033[31m%s:%s' ${TOKEN.slice(0, 9)} ${TOKEN.slice(9)} "$NO_COLOR"`);
  expect(readFileSync(join(bench.auditor.logs, log), 'utf8')).toBe('[secret:SHOP_TOKEN]:');
});

test('a value that an agent makes a secret hides no failure', async () => {
  const bench = await shop();
  bench.write({ '.env': 'A_TOKEN="not ok 2"' });
  const result = await bench.run("printf 'ok 1\\nnot ok 2\\n1..2\\n'", { report: 'tap' });
  expect(result).toMatchObject({ outcome: 'fail', tests: { passed: 1, failed: 1 } });
});

test("an agent's words are masked in its log, the journal and verified.md, which others cannot read", async () => {
  const bench = await shop();
  await bench.run('true');
  const output = openMasked(bench.path('.git/lh/executor.out'));
  for (const piece of ['key ', TOKEN.slice(0, 9), TOKEN.slice(9)]) writeSync(output.fd, piece);
  output.close();
  expect(bench.read('.git/lh/executor.out')).toBe('key [secret:SHOP_TOKEN]');

  const { project, id } = await RecordedRun.open(bench);
  await project.store.record(id, { type: 'paused', pause: { cause: 'blocked', why: `${LOCAL} is refused` } });
  await publishMemory(project);
  expect(project.store.latest()?.pause?.why).toBe('[secret:PAYMENTS] is refused');
  expect(leaks(bench)).toEqual([]);
  expect(statSync(bench.path('.lh-state/verified.md')).mode & 0o777).toBe(0o600);
});
