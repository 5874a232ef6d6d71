import { appendFileSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sandboxDenial } from '../../src/audit/judge/denied.ts';
import { Bench, has } from '../support/bench.ts';
import { PACKAGE_ROOT } from '../support/fixture.ts';
import { NOTHING, PRIVATE, reachScript } from '../support/reach.ts';

const confined = async (files) => (await Bench.of(files)).confine();

async function outputOf(bench: Bench, run: string): Promise<string> {
  return readFileSync(join(bench.auditor.logs, (await bench.run(run)).log), 'utf8').trim();
}

describe.skipIf(process.platform !== 'linux')('the private loopback of checks', () => {
  test("a check reaches its own server and nothing of the host's, and files stay confined", async () => {
    const bench = await confined(await reachScript());
    expect(await outputOf(bench, 'node reach.js')).toBe(PRIVATE);
    expect((await bench.run('touch made && ! touch .git/made && ! touch ../made')).outcome).toBe('pass');
  });

  const allowing = 'allow_local_binding = true\ndangerously_allow_all_unix_sockets = true\n';
  test.each([
    ["the user's", `${allowing}domains = { "127.0.0.1" = "allow" }`, PRIVATE],
    ["the project's", `${allowing}domains = { "127.0.0.1" = "allow" }`, PRIVATE],
    ["the user's", `${allowing}domains = { "*" = "allow" }`, NOTHING],
    ["the user's", `${allowing}transparent_tcp = true`, NOTHING],
  ])('what %s config allows the proxy, a check does not get: %j', async (whose, table, reached) => {
    const bench = await confined({ ...(await reachScript()), '.codex/config.toml': '' });
    const user = join(bench.home, 'config.toml');
    appendFileSync(user, `\n[projects.${JSON.stringify(bench.repo)}]\ntrust_level = "trusted"\n`);
    const file = whose === "the user's" ? user : bench.path('.codex/config.toml');
    const profile = '[permissions.mine]\nextends = ":workspace"\nnetwork = { enabled = true }\n';
    const text = readFileSync(file, 'utf8');
    const proxy = `[features.network_proxy]\nenabled = true\n${table}\n`;
    writeFileSync(file, `default_permissions = "mine"\n${text}\n${profile}${proxy}`);
    expect(await outputOf(bench, 'node reach.js')).toBe(reached);
  });

  test('where Codex refuses the loopback, a check runs with no network', async () => {
    const bench = await confined(await reachScript());
    const { sandbox } = bench.auditor;
    const refused = (argv: readonly string[]) => sandbox(argv).map((word) => word.replace(':workspace', ':unknown'));
    bench.auditor.sandbox = Object.assign(refused, { fallback: sandbox.fallback });
    expect(await outputOf(bench, 'node reach.js')).toBe(NOTHING);
  });

  test("no variable leads a check to the proxy, and the user's environment policy holds", async () => {
    const bench = await confined({});
    appendFileSync(join(bench.home, 'config.toml'), '\n[shell_environment_policy]\nexclude = ["HIDDEN"]\n');
    Object.assign(process.env, { HIDDEN: '1', SHOWN: '1' });
    const printed = await outputOf(bench, "env | grep -iE '^(HIDDEN|SHOWN|\\w*proxy)=|://127'");
    expect(printed).toBe('SHOWN=1');
  });

  test('tsx runs tests without its Unix socket', async () => {
    const source = "import { it } from 'node:test';\nconst name: string = 'typed';\nit(name, () => {});\n";
    const bench = await confined({ 'a.test.ts': source });
    symlinkSync(join(PACKAGE_ROOT, 'node_modules'), bench.path('node_modules'));
    expect(await bench.run('tsx --test a.test.ts')).toMatchObject({
      outcome: 'pass',
      list: ['passed a.test.ts > typed'],
    });
  });

  test.for([
    ['node', `node -e "require('net').createServer().listen('own.sock')"`],
    ['python3', `echo 'import socket; socket.socket(socket.AF_UNIX)' > a.py; python3 a.py`],
  ] as const)('a refusal in %s names the sandbox', async ([program, run], { skip }) => {
    skip(!has(program), `${program} is missing`);
    const bench = await confined({});
    expect(sandboxDenial(await outputOf(bench, run))?.cause).toContain('forbids Unix sockets. ');
  });
});

test.each([
  ['Error: getaddrinfo EAI_AGAIN example.invalid', 'no other host'],
  ['socket.gaierror: [Errno -3] Temporary failure in name resolution', 'no other host'],
  ['curl: (56) CONNECT tunnel failed, response 403', 'no other host'],
  ['Error: listen EPERM: operation not permitted 127.0.0.1:3000', /refused a socket|on this system/],
  ['listen unix /tmp/a.sock: socket: operation not permitted', /Unix sockets\. |on this system/],
  ['Error: spawnSync git EPERM', /refused a socket|on this system/],
])('%j is a refusal by the sandbox', (output, cause) => {
  expect(sandboxDenial(output)).toEqual({
    cause: expect.stringMatching(cause),
    fix: expect.stringContaining('`network = true` in .codex/lh.toml'),
  });
});

test.each([
  'Error: connect ECONNREFUSED 127.0.0.1:3000',
  'expected 403 to be 200',
  "EPERM: operation not permitted, open 'a'",
])('%j is not laid to the sandbox', (output) => expect(sandboxDenial(output)).toBeUndefined());
