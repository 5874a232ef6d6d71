// The executors' `install` tool, with each real package manager in the real sandbox. The user's registry has a name, and
// is behind their proxy.
import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { has } from '../support/bench.ts';
import { hasCurrent, useCurrent } from '../support/current.ts';
import { PACKAGE_ROOT } from '../support/fixture.ts';
import { startRegistry } from '../support/registries.ts';
import { finish, round, say, tool, write } from '../support/replies.ts';
import { scratch } from '../support/scratch.ts';
import { opening, tiny } from '../support/tiny.ts';
import { startWebProxy } from '../support/web-proxy.ts';

const manifest = (dependencies) => JSON.stringify({ name: 'shop', dependencies });
const npmrc = (url) => ({ '../home/.npmrc': `registry=${url}\nupdate-notifier=false\n` });
const node = {
  kind: 'npm',
  files: (url) => ({ 'package.json': manifest({}), '.gitignore': 'node_modules\n.yarn\n.pnp.*\n', ...npmrc(url) }),
  edits: { 'package.json': manifest({ fresh: '1.0.0' }) },
  accept: `node -e "require('fresh')"`,
};
const pyproject = (list) => `[project]\nname = "shop"\nversion = "1"\ndependencies = [${list}]\n`;
const crate = '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n';

const MANAGERS = {
  npm: { ...node, lock: 'package-lock.json' },
  pnpm: { ...node, first: 'pnpm install', lock: 'pnpm-lock.yaml' },
  'yarn 1': {
    ...node,
    files: (url) => ({
      ...node.files(url),
      'yarn.lock': '',
      '../home/.yarnrc': `registry "${url}"\ndisable-self-update-check true\n`,
    }),
    prepare(project) {
      const folder = scratch();
      symlinkSync(join(PACKAGE_ROOT, '.ci/older/node_modules/yarn/bin/yarn.js'), join(folder, 'yarn'));
      project.env.PATH = folder + delimiter + project.env.PATH;
    },
    lock: 'yarn.lock',
  },
  'yarn 4': {
    ...node,
    files: (url) => ({
      ...node.files(url),
      ...{ 'yarn.lock': '', '.yarnrc.yml': 'nodeLinker: node-modules\n' },
      '../home/.yarnrc.yml': `npmRegistryServer: "${url}"\nunsafeHttpWhitelist: ["*.test"]\nenableTelemetry: false\n`,
    }),
    prepare: (project) => useCurrent(project, ['@yarnpkg/cli-dist']),
    lock: 'yarn.lock',
  },
  bun: {
    ...node,
    files: (url) => ({
      ...node.files(url),
      'bun.lock': '{"lockfileVersion":1,"workspaces":{"":{"name":"shop"}},"packages":{}}',
    }),
    lock: 'bun.lock',
  },
  uv: {
    kind: 'python',
    files: (url) => ({
      ...{ 'pyproject.toml': pyproject(''), '.gitignore': '.venv\n' },
      '../home/.config/uv/uv.toml': `python-downloads = "never"\n[[index]]\nurl = "${url}"\ndefault = true\n`,
    }),
    first: 'uv sync',
    edits: { 'pyproject.toml': pyproject('"fresh"') },
    accept: '.venv/bin/python -c "import fresh"',
    lock: 'uv.lock',
  },
  pip: {
    kind: 'python',
    program: 'python3',
    files: (url) => ({
      ...{ 'requirements.txt': '# None yet\n', '.gitignore': '.venv\n' },
      '../home/.config/pip/pip.conf': `[global]\nindex-url = ${url}\ntrusted-host = registry.test\ndisable-pip-version-check = true\n`,
    }),
    first: 'python3 -m venv .venv',
    edits: { 'requirements.txt': 'fresh==1.0\n' },
    accept: '.venv/bin/python -c "import fresh"',
  },
  cargo: {
    kind: 'cargo',
    files: (url) => ({
      ...{ 'Cargo.toml': crate, 'src/lib.rs': '', '.gitignore': 'target\n' },
      '../home/.cargo/config.toml': `[source.crates-io]\nreplace-with = "ours"\n[registries.ours]\nindex = "sparse+${url}/"\n`,
    }),
    first: 'cargo generate-lockfile',
    edits: { 'Cargo.toml': `${crate}[dependencies]\nfresh = "1"\n` },
    accept: 'cargo check --offline -p fresh',
    lock: 'Cargo.lock',
  },
  go: {
    kind: 'go',
    files: (url) => ({
      'go.mod': 'module shop\n\ngo 1.19\n',
      'a.go': 'package shop\n',
      '../home/.config/go/env': `GOPROXY=${url}\nGOSUMDB=off\n`,
    }),
    edits: { 'a.go': 'package shop\n\nimport _ "example.test/fresh"\n' },
    accept: 'grep -q fresh go.mod && go build ./...',
    name: 'example.test/fresh',
    lock: 'go.sum',
  },
};

async function playInstall({ kind, files, prepare, first, edits, accept }, settings, more = {}) {
  const [registry, proxy] = [await startRegistry(kind, 'registry.test'), await startWebProxy()];
  const project = await tiny({ mutants: 0 }, { ...files(registry.url) });
  project.write({ '.codex/lh.toml': settings });
  prepare?.(project);
  Object.assign(project.env, proxy.env);
  if (first) expect(await project.exec(['sh', '-c', first])).toMatchObject({ exitCode: 0 });
  const { children } = await project.play({
    confined: true,
    root: [...round(opening('a', { done: [accept], accept: [accept] })), ...finish()],
    children: [[write({ ...edits, ...more }), tool('install'), say('Added it.')]],
  });
  return { project, told: children[0].slice(children[0].lastIndexOf('[lh]')), run: await project.status(), proxy };
}

describe.skipIf(process.platform !== 'linux')('the install tool', () => {
  for (const [title, manager] of Object.entries(MANAGERS)) {
    const isThere = title.startsWith('yarn') ? hasCurrent : has(manager.program ?? title);
    test.skipIf(!isThere)(`${title} adds a dependency, which the run lists`, async () => {
      const { project, told, run } = await playInstall(manager, 'install = true\n');
      expect(told).toContain('Installed');
      expect(run).toMatchObject({
        status: 'complete',
        rounds: [{ reasons: [] }],
        dependencies: [{ name: manager.name ?? 'fresh' }],
      });
      if (manager.lock) expect(project.read(manager.lock)).toContain('fresh');
      if (title === 'npm')
        expect((await project.kit(['report'])).stdout).toContain('## New dependencies\n\n- `fresh` in `package.json`');
    });
  }

  test('a registry that the executor names is out of reach, unless the user names it too', async () => {
    const other = await startRegistry('npm', 'other.test');
    const host = new URL(other.url).host;
    const refused = await playInstall(node, 'install = true\n', { '.npmrc': `registry=${other.url}\n` });
    expect([refused.told, other.requests]).toEqual([expect.stringContaining(`The sandbox refused ${host}`), []]);
    const allowed = await playInstall(node, `install = ["${host}"]\n`, { '.npmrc': `registry=${other.url}\n` });
    expect(allowed.told).toContain('Installed');
  });

  test('without the key the round ends as blocked, with the line to add', async () => {
    const { run, proxy } = await playInstall(node, '');
    const reasons = [expect.stringContaining('`install = true` in .codex/lh.toml')];
    expect([run.rounds, proxy.asked]).toMatchObject([[{ verdict: 'blocked', reasons }], []]);
  });
});
