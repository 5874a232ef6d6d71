import { appendFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { recordFault } from '../../src/project/hook-log.ts';
import { Fixture, NPM_BIN } from '../support/fixture.ts';
import { inProcess } from '../support/in-process.ts';
import { say } from '../support/replies.ts';
import { configureUser, doctor, hookStates } from '../support/setup.ts';
import { SHOP } from '../support/story.ts';
import { tiny } from '../support/tiny.ts';

const project = (files?, name?) => inProcess(new Fixture(files, name));

const matching = (patterns) =>
  Object.fromEntries(Object.entries(patterns).map(([id, pattern]) => [id, expect.stringMatching(pattern)]));

test('a sound installation is ready, with its tests counted and its last hook named', async () => {
  const shop = await project(SHOP).init();
  await shop.play({ root: [say('Hello.')] });
  const { stdout, stderr, exitCode } = await shop.kit(['doctor']);
  expect(stdout).toMatch(/A hook last fired at 20\d\d-.*\((Stop|SessionEnd)\)/);
  expect(stdout).toMatch(/OK +`npm test` passed \(1 test\)/);
  expect(stderr).toContain('Running `npm test` in the sandbox');
  expect([stdout.split('\n').at(-1), exitCode]).toEqual(['The loop is ready.', 0]);
});

test('a check that only the restricted network breaks is told from one that just fails', async () => {
  const listens = `node -e "require('net').createServer().listen('own.sock', function () { this.close() })"`;
  const shop = inProcess(await tiny({ checks: [listens, 'exit 3', 'no-such-program'] }));
  const statuses = ({ findings }) => findings.slice(-3).map(({ id, status }) => `${id} ${status}`);
  const closed = await doctor(shop, []);
  expect(statuses(closed)).toEqual(['network fail', 'check warn', 'check fail']);
  expect(closed.problems.network).toMatch(/sandbox forbids Unix sockets.*`network = true` in \.codex\/lh\.toml/s);
  shop.write({ '.codex/lh.toml': 'network = true\n' });
  expect(statuses(await doctor(shop, []))).toEqual(['check ok', 'check warn', 'check fail']);
});

test('each thing that would stop the loop in silence is named, with its fix', async () => {
  const shop = inProcess(await tiny({ checks: ['true'] }));
  const script = readdirSync(shop.path('.codex/lh')).find((name) => name.startsWith('loop.'));
  const [key] = Object.keys(hookStates(shop));
  configureUser(shop, {
    hooks: { state: { ...hookStates(shop), [key]: { ...hookStates(shop)[key], enabled: false } } },
    agents: { enabled: false },
  });
  shop.write({
    [`.codex/lh/${script}`]: "require('fs').writeFileSync('ran', '')",
    '.codex/agents/lh_reviewer.toml': null,
    '.git/lh/runs/1-abc/journal.jsonl': 'not a journal\n',
  });
  mkdirSync(shop.path('.venv/bin'), { recursive: true });
  writeFileSync(shop.path('.venv/bin/git'), '#!/bin/sh\ntouch ran\n', { mode: 0o755 });
  shop.setPolicy('repairs: 1\nmax_round: 3\n');
  recordFault(shop.path('.git/lh'), 'Stop', 'disk \u001b[31mfull');
  const line = shop.read('AGENTS.md').split('\n').indexOf('max_round: 3') + 1;

  const { problems, exitCode, ready } = await doctor(shop, [], {
    env: { LH_DISABLE: '1', PATH: shop.path('.venv/bin') + delimiter + shop.env.PATH },
  });
  expect(problems).toEqual(
    matching({
      scripts: /^fail: .*not this version's.*init/,
      roles: /^fail: .*lh_reviewer\.toml is missing.*init/,
      policy: new RegExp(`^fail: AGENTS.md, line ${line}: .*max_rounds`),
      hooks: /^fail: You have turned off 1 of.*\/hooks/,
      subagents: /^fail: .*agents\.enabled.*home\/config\.toml/,
      path: /^fail: Codex would run .*\.venv\/bin\/git outside the sandbox/,
      switch: /^fail: LH_DISABLE/,
      faults: /^warn: .*in Stop.*disk full/,
      journal: /^fail: .*damaged at line 1/,
    }),
  );
  expect([exitCode, ready, shop.exists('ran')]).toEqual([1, false, false]);
});

test('an edited entry, hooks turned off in the project, and a sandbox that cannot start are each found', async () => {
  const shop = inProcess(await tiny({ checks: ['true'] }));
  const config = shop.read('.codex/config.toml');
  shop.write({ '.codex/config.toml': config.replace('timeout = 3\n', 'timeout = 2\n') });
  expect((await doctor(shop)).problems).toEqual(
    matching({ config: /^fail: .*edited/, hooks: /^fail: Codex lists only/ }),
  );

  shop.write({ '.codex/config.toml': config });
  appendFileSync(shop.path('.codex/config.toml'), '[features]\ncodex_hooks = false\n');
  const real = join(NPM_BIN, 'codex');
  mkdirSync(join(shop.dir, 'bin'));
  const broken = `#!/bin/sh\n[ "$1" = sandbox ] && { echo 'no namespaces' >&2; exit 1; }\nexec '${real}' "$@"\n`;
  writeFileSync(join(shop.dir, 'bin/codex'), broken, { mode: 0o755 });
  const env = { PATH: join(shop.dir, 'bin') + delimiter + shop.env.PATH };
  expect((await doctor(shop, [], { env })).problems).toEqual(
    matching({
      hooks: /^fail: .*turned off in .*repo\/\.codex\/config\.toml.*codex_hooks/,
      sandbox: /^fail: .*no namespaces/,
    }),
  );
});

test('an effort that the model lacks, for which Codex would reject every spawn, is told at once', async () => {
  const shop = project();
  const models = ['--executor-model', 'gpt-6-luna', '--executor-effort', 'ultra', '--reviewer-model', 'gtp-6'];
  const { stdout } = await shop.kit(['init', '--trust', ...models]);
  expect(stdout).toMatch(/gpt-6-luna has no reasoning effort "ultra"[\s\S]*does not list gtp-6[\s\S]*will not run/);
  expect((await doctor(shop)).exitCode).toBe(1);
});
