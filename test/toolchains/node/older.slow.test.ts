// Vitest 2 and earlier, which the probe enters in other ways than the current one.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Bench } from '../../support/bench.ts';
import { PACKAGE_ROOT } from '../../support/fixture.ts';

const OLDER = join(PACKAGE_ROOT, '.ci/older/node_modules');
const SUITE =
  "it('adds', () => {});\nit('ships', () => { throw new Error('not free'); });\nit.skip('taxes', () => {});\n";
const LIST = ['failed a.test.js > ships', 'passed a.test.js > adds', 'skipped a.test.js > taxes'];
const NO_PASS = { exitCode: 0, outcome: 'fail', gap: 'cut-off' };

async function runWith(version, settings, before = '') {
  const bench = await Bench.of({
    'a.test.js': SUITE,
    'own.mjs': 'export default class { onFinished() {} }\n',
    'leave.mjs': 'export default () => process.exit(0);\n',
    'vitest.config.mjs': `${before}export default ${JSON.stringify({ test: { globals: true, ...settings } })};\n`,
  });
  return bench.confine().run(`node '${join(OLDER, version, 'vitest.mjs')}' run`);
}

describe.skipIf(!existsSync(OLDER))('an older Vitest', () => {
  test.each([
    ['vitest-0', ['default']],
    ['vitest-2', ['default']],
    ['vitest-2', ['./own.mjs']],
  ])('%s gives each test, with the reporters %j', async (version, reporters) => {
    expect(await runWith(version, { reporters })).toMatchObject({ list: LIST, gap: undefined });
  });

  test.each(['vitest-0', 'vitest-2'])('an exit in the config of %s is no pass', async (version) => {
    expect(await runWith(version, {}, 'process.exit(0);\n')).toMatchObject(NO_PASS);
  });

  test("an exit in a global set-up is no pass, where no reporter is one of Vitest's own", async () => {
    expect(await runWith('vitest-2', { reporters: ['./own.mjs'], globalSetup: 'leave.mjs' })).toMatchObject(NO_PASS);
  });
});
