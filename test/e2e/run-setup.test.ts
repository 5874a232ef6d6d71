import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { run } from '../support/runner.ts';
import { tiny } from '../support/tiny.ts';

async function expectRefusal(repo, mend, options = {}, args = ['--task', 'Go']) {
  const { exitCode, stdout, stderr, requests } = await run(repo, ['--json', ...args], options);
  expect({ exitCode, stdout, stderr, requests }).toEqual({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringMatching(mend),
    requests: [],
  });
}

test('hooks that would not run are exit 2 before any model call, and the runner trusts nothing itself', async () => {
  await expectRefusal(new Fixture(), /not installed.*init/);
  const repo = await tiny();
  const config = join(repo.home, 'config.toml');
  const trusted = readFileSync(config, 'utf8');
  writeFileSync(config, '');
  await expectRefusal(repo, /trust/);
  expect(readFileSync(config, 'utf8')).not.toContain('trust');
  writeFileSync(config, trusted.replace(/trusted_hash = .*/, ''));
  await expectRefusal(repo, /trust/);
  writeFileSync(config, trusted.replace('trusted_hash', 'enabled = false\ntrusted_hash'));
  await expectRefusal(repo, /turned off 1 of/);
  writeFileSync(config, trusted);
  await expectRefusal(repo, /Hooks are turned off/, {
    config: { features: { hooks: false, plugins: false, apps: false } },
  });
  await expectRefusal(repo, /LH_DISABLE/, { env: { LH_DISABLE: '1' } });
  await expectRefusal(repo, /no run.*--task/, {}, ['--resume']);
  await expectRefusal(repo, /--task TEXT/, {}, ['--task', '--resume']);
  await expectRefusal(repo, /--max-minutes.*'1h'.*no unit/, {}, ['--task', 'Go', '--max-minutes', '1h']);
  repo.setPolicy({ max_rounds: 'many' });
  await expectRefusal(repo, /max_rounds/);
});
