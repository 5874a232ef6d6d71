// An executor adds a dependency in the real sandbox, and a check with no network then finds it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CODEX } from '../../src/hosts/codex/host.ts';
import { executorCaches } from '../../src/workspace/run/packages.ts';
import { Bench, has } from '../support/bench.ts';
import type { Files } from '../support/fixture.ts';
import { type RegistryKind, startRegistry } from '../support/registries.ts';
import { say, shell } from '../support/replies.ts';

const CLOSED = ['-s', 'workspace-write'];
const OPEN = [...CLOSED, '-c', 'sandbox_workspace_write.network_access=true'];

function briefLine(bench: Bench): string | undefined {
  const sessions = join(bench.home, 'sessions');
  const names = readdirSync(sessions, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.jsonl'));
  return executorCaches(
    bench.auditor.project,
    CODEX.reachesOut(bench.auditor.project, join(sessions, names.sort().at(-1) as string)),
  );
}

/** A session that runs `command` as the line for the brief says. Gives what the command printed. */
async function asBriefed(bench: Bench, args: string[], command: string): Promise<string> {
  const briefed = () =>
    shell(`${briefLine(bench)?.split('`')[1]} ${command}; echo "exit=$?"`, { yield_time_ms: 120_000, login: false });
  const { requests } = await bench.codex({
    args,
    env: { TMPDIR: process.env.TMPDIR as string },
    root: [briefed, say('Done.')],
    protocol: 'v1',
  });
  return JSON.stringify(requests.at(-1)?.body.input.at(-1));
}

interface Manager {
  tool: string;
  kind: RegistryKind;
  /** The project, and the user's own settings under HOME. */
  files(url: string): Files;
  add(name: string): string;
  uses: Files;
  check: string;
}

const node = {
  kind: 'npm',
  files: (url: string) => ({
    'package.json': '{}',
    '../home/.npmrc': `registry=${url}\naudit=false\nupdate-notifier=false\n`,
  }),
  uses: { 'a.js': "require('old'); require('fresh');" },
} as const;

const GO_TEST = 'package shop\nimport "testing"\nfunc TestIt(t *testing.T) {}\n';

const MANAGERS: Manager[] = [
  { ...node, tool: 'npm', add: (name) => `npm install ${name}`, check: 'npm exec -- node a.js' },
  {
    ...node,
    tool: 'pnpm',
    add: (name) => `pnpm install --config.confirm-modules-purge=false && pnpm add ${name}`,
    check: 'pnpm exec node a.js',
  },
  {
    tool: 'uv',
    kind: 'python',
    files: (url) => ({
      'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\n',
      '../home/.config/uv/uv.toml': `python-downloads = "never"\n[[index]]\nurl = "${url}"\ndefault = true\n`,
    }),
    add: (name) => `uv add ${name}`,
    uses: { 'a.py': 'import old, fresh\n' },
    check: 'uv run a.py',
  },
  {
    tool: 'cargo',
    kind: 'cargo',
    files: (url) => ({
      'Cargo.toml': '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
      'src/lib.rs': '',
      '../home/.cargo/config.toml': `[source.crates-io]\nreplace-with = "ours"\n[registries.ours]\nindex = "sparse+${url}/"\n`,
    }),
    add: (name) => `cargo add ${name}@1 --registry ours && cargo fetch`,
    uses: { 'src/lib.rs': '#[test] fn it() { assert_ne!(old::NAME, fresh::NAME) }\n' },
    check: 'cargo test --lib',
  },
  {
    tool: 'go',
    kind: 'go',
    files: (url) => ({
      'go.mod': 'module shop\n\ngo 1.19\n',
      'a_test.go': GO_TEST,
      '../home/.config/go/env': `GOPROXY=${url}\nGOSUMDB=off\nGOFLAGS=-modcacherw\n`,
    }),
    add: (name) => `go get example.test/${name}`,
    uses: { 'a.go': 'package shop\nimport (\n_ "example.test/old"\n_ "example.test/fresh"\n)\n' },
    check: 'go test ./...',
  },
];

for (const { tool, kind, files, add, uses, check } of MANAGERS) {
  test.skipIf(!has(tool) || !has('python3'))(`${tool} adds a dependency from the user's registry`, async () => {
    const { url, requests } = await startRegistry(kind);
    const bench = (await Bench.of(files(url))).confine();
    expect(await bench.exec(['sh', '-c', add('old')])).toMatchObject({ exitCode: 0 });
    requests.length = 0;

    expect(await asBriefed(bench, OPEN, add('fresh'))).toContain('exit=0');
    bench.write(uses);
    expect(await bench.run(check)).toMatchObject({ outcome: 'pass', excerpt: '' });
    // These two keep no copy of a dependency in the project, so the user's cache has to serve.
    if (/cargo|go/.test(tool)) expect(requests.filter((path) => /old.*(zip|download)$/.test(path))).toEqual([]);
  });
}

test.skipIf(!has('pnpm'))(
  "pnpm adds a project's first dependency, and keeps its store out of the project",
  async () => {
    const bench = await Bench.of(node.files((await startRegistry('npm')).url));
    expect(await asBriefed(bench, OPEN, 'pnpm add fresh')).toContain('exit=0');
    expect(readdirSync(bench.repo).sort()).toEqual(['.git', 'node_modules', 'package.json', 'pnpm-lock.yaml']);
  },
);

test.skipIf(!has('go'))('with no network, an executor can still run `go test`', async () => {
  const bench = await Bench.of({ 'go.mod': 'module shop\n\ngo 1.19\n', 'a_test.go': GO_TEST });
  expect(await asBriefed(bench, CLOSED, 'go test ./...')).toMatch(/ok .*shop.*exit=0/);
});

test.each([
  ['no network and no tool that needs a cache', CLOSED],
  ['no sandbox', ['-s', 'danger-full-access']],
])('a session with %s gets no line', async (_, args) => {
  const bench = await Bench.of({ 'package.json': '{}' });
  await bench.codex({ args, root: [say('Done.')] });
  expect(briefLine(bench)).toBeUndefined();
});

test.skipIf(!has('cargo'))("an executor cannot give the checks' Cargo a config", async () => {
  const bench = await Bench.of({});
  const planted = await asBriefed(bench, OPEN, 'touch "$CARGO_HOME/registry/a" && ! touch "$CARGO_HOME/config.toml"');
  // The two streams arrive in either order.
  expect(planted).toMatch(/config\.toml.*Read-only file system/);
  expect(planted).toContain('exit=0');
});
