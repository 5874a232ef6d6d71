import { expect, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { inProcess } from '../support/in-process.ts';
import { next, round, say } from '../support/replies.ts';
import { doctor, userConfig } from '../support/setup.ts';
import { maker, opening } from '../support/tiny.ts';

test('the kit goes into the package, no second one joins it, and its history outlasts it until a purge', async () => {
  const mono = inProcess(
    new Fixture({ 'package.json': '{}', 'api/go.mod': '', 'api/src/main.go': '', 'docs/a.md': '' }),
  );
  const before = userConfig(mono);
  const inApi = { cwd: mono.path('api/src') };
  expect((await mono.kit(['init', '--dry-run'], inApi)).stdout).toContain('go test ./...');
  await mono.kit(['init', '--trust', '--no-trial', '--check', 'test -f go.mod'], inApi);
  expect([mono.exists('api/.codex/lh'), mono.exists('.codex')]).toEqual([true, false]);
  const root = [...round(opening('a')), next({ stop: 'ask', why: 'More?' }), say('More?')];
  await mono.play({ cwd: 'api', root, children: [maker('a')] });

  expect((await mono.kit(['init'], { cwd: mono.path('docs') })).stderr).toMatch(/already installed in api.*twice/);
  expect((await mono.kit(['init', '--dir', '.'], inApi)).stderr).toContain('already covers');
  expect((await mono.kit(['init'], inApi)).stdout).toContain(`up to date in ${mono.path('api')}.`);
  expect((await doctor(mono)).problems.installed).toContain('It is installed in api');

  expect((await mono.kit(['uninstall', '--yes'], inApi)).stdout).toContain('The history of 1 run stays');
  expect(mono.read('api/.lh-state/verified.md')).toContain('Round 1 — PASS');
  expect(mono.git('for-each-ref', 'refs/lh')).not.toBe('');
  expect(userConfig(mono)).toBe(before);
  await mono.kit(['uninstall', '--yes', '--purge'], inApi);
  expect(mono.git('for-each-ref', 'refs/lh')).toBe('');
  expect(['.git/lh', 'api/.lh-state'].filter((name) => mono.exists(name))).toEqual([]);
});
