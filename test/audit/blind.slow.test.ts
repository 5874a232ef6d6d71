// A real runner that cannot start, behind a script whose name says nothing.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { blindChecks } from '../../src/audit/blind.ts';
import { describeOutcome } from '../../src/report/describe.ts';
import { Bench, has, policyFile } from '../support/bench.ts';
import { PACKAGE_ROOT } from '../support/fixture.ts';

const scripts = { verify: 'vitest run', gate: 'sh types.sh && jest', style: 'sh types.sh' };
let bench: Bench;

beforeAll(async () => {
  bench = await Bench.of({
    'AGENTS.md': policyFile({ checks: [] }),
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ scripts }),
    'types.sh': 'echo "a.ts(1,1): error TS2322: wrong"; exit 2\n',
    'ok/a.test.js': "require('node:test').it('a', () => {});\n",
    'vitest.config.ts': 'export default { a: ;\n',
    'jest.config.js': 'module.exports = {;\n',
    '.mocharc.json': '{ "require": "missing" }',
    'conftest.py': 'import missing\n',
  });
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), bench.path('node_modules'));
  await bench.checkpoint();
  return bench.leave;
});

async function tried(run: string) {
  const result = await bench.run(run);
  const blind = await blindChecks(bench.auditor, bench.base.tree, [result], { accepts: [], done: [] });
  return { pause: blind[0]?.text, outcome: describeOutcome({ results: [result] }) };
}

test('a fault in a config is no error to excuse', async () => {
  const { pause, outcome } = await tried('npm run verify');
  expect(pause).toMatch(/verifies nothing\. .* a test runner stop before its first test.*vitest\.config\.ts/s);
  expect(outcome).toMatch(/^check test verified nothing [^;]*first test\)$/);
});

test.for(['vitest run', 'jest', 'mocha', 'pytest'])(
  "%s does not hide behind another package's tests",
  async (runner, { skip }) => {
    skip(!has(runner.split(' ')[0]));
    expect((await tried(`(cd ok && node --test) && ${runner}`)).pause).toContain('verifies nothing in a part');
  },
);

test("errors in front of a runner verify nothing, and a linter's own do", async () => {
  expect((await tried('npm run gate')).pause).toContain('It stops at 1 error, before any test runs');
  expect(await tried('npm run style')).toEqual({ outcome: 'no new failures; 1 error was already there' });
});
