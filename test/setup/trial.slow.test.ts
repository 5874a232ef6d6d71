import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordHook } from '../../src/project/hook-log.ts';
import { trial } from '../../src/setup/doctor/trial.ts';
import { awake } from '../../src/system/clock.ts';
import { Bench, policyFile } from '../support/bench.ts';

const benchWith = (checks, files = {}) => Bench.of({ 'AGENTS.md': policyFile({ checks }), ...files });

async function findingsOf(bench, options) {
  const findings = [];
  await trial(
    bench.auditor.project,
    'codex',
    true,
    { starting() {}, found: (finding) => findings.push(finding) },
    options,
  );
  return findings.slice(1).map(({ status, text, fix }) => `${status}: ${text} ${fix}`);
}

const ALLOWED = { mayLeaveSandbox: () => true };

const suite = (tests) => ({
  'a.test.js': Object.entries(tests)
    .map(([name, body]) => `require('node:test').it('${name}', () => { ${body} });\n`)
    .join(''),
});

const WRITES_HOME = "require('fs').writeFileSync(process.env.HOME + '/settings', '')";
const BROKEN = "throw new Error('wrong sum')";

test("a trial ends at its deadline, and tells that from a check's own time-out", async () => {
  const bench = await benchWith([{ run: 'sleep 101', timeout: 1 }, 'sleep 102']);
  expect(await findingsOf(bench, { deadline: awake.now() + 3000 })).toEqual([
    expect.stringMatching(/^warn: `sleep 101` timed out after 1 s.*--check/),
    expect.stringMatching(/^warn: `sleep 102` was not tried to its end.*doctor.*--check/),
  ]);
});

test("a test that only the sandbox fails is told from the project's own failure, with its cause", async () => {
  const bench = await benchWith(['node --test', 'exit 3'], suite({ 'saves settings': WRITES_HOME, 'adds up': BROKEN }));
  expect(await findingsOf(bench, ALLOWED)).toEqual([
    expect.stringMatching(
      /^fail: .*2 failed.*Only in the sandbox does 1 test \(a.test.js > saves settings\) fail.*EROFS/s,
    ),
    expect.stringMatching(/^warn: `exit 3`.* fails in your own shell too/),
  ]);
});

test("a failure or a hang that only the kit brings about is called the kit's, with no run outside", async () => {
  const underKit = 'case "$NODE_OPTIONS" in *preload*)';
  const checks = [`${underKit} echo disturbed; exit 1; esac`, { run: `${underKit} sleep 100; esac`, timeout: 3 }];
  const findings = await findingsOf(await benchWith(checks), { mayLeaveSandbox: expect.unreachable });
  expect(findings).toEqual([
    expect.stringMatching(/^fail: .*Only under the kit's test reporter does it fail.*\| disturbed/s),
    expect.stringMatching(/^fail: .*timed out.*Only under the kit's/),
  ]);
});

test('a check that fails only the first time is blamed on nobody', async () => {
  const [finding] = await findingsOf(await benchWith(['test -e built || { touch built; exit 1; }']), ALLOWED);
  expect(finding).toMatch(/^warn: .*A second try went better/);
});

test('no check leaves the sandbox unasked, or once an agent has been at work', async () => {
  const bench = await benchWith(['node --test'], suite({ 'saves settings': WRITES_HOME }));
  expect(await findingsOf(bench, {})).toEqual([expect.stringMatching(/^warn: .*doctor --unconfined` tries it/)]);
  recordHook(bench.auditor.project.repo.privateDir, 'SessionStart');
  expect(await findingsOf(bench, ALLOWED)).toEqual([
    expect.stringMatching(/Agents have worked here.*try `node --test`/),
  ]);
  expect(existsSync(join(bench.home, 'settings'))).toBe(false);
});

test('nor if an agent begins while the user is being asked', async () => {
  const bench = await benchWith(['node --test'], suite({ 'saves settings': WRITES_HOME }));
  const mayLeaveSandbox = () => {
    recordHook(bench.auditor.project.repo.privateDir, 'SessionStart');
    return true;
  };
  expect(await findingsOf(bench, { mayLeaveSandbox })).toEqual([expect.stringContaining('Agents have worked here')]);
  expect(existsSync(join(bench.home, 'settings'))).toBe(false);
});

test("a linter that objects to the kit's own files is told which to ignore", async () => {
  const bench = await benchWith(['! grep -rl hooks .codex'], { '.codex/config.toml': '[hooks]\n' });
  expect(await findingsOf(bench, {})).toEqual([
    expect.stringMatching(/`init` wrote or added to: \.codex\/config\.toml\./),
  ]);
});
