// Scratch copies and worktrees under the real package managers and task runners. Nothing is fetched.
import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { workspaceSandbox } from '../../src/hosts/codex/sandbox.ts';
import { commandOf } from '../../src/journal/results.ts';
import { findProject } from '../../src/project/project.ts';
import { copyDependencies } from '../../src/workspace/copy/worktree.ts';
import { Workspace } from '../../src/workspace/workspace.ts';
import { Bench, policyFile } from '../support/bench.ts';
import { CURRENT_MODULES, hasCurrent, useCurrent } from '../support/current.ts';

const json = (value) => JSON.stringify(value);
const TEST = `const { equal } = require('node:assert');
require('dep');
require('plain');
require('node:test').it('rate', () => equal(require('./rate.js'), require('rates/fixtures/rate.js')));
`;

/** The test's expected value is in another package, so only a copy that resolves to its own packages shows the bend. */
const workspace = (check: string, range: string) => ({
  'AGENTS.md': policyFile({ checks: [check] }),
  '.gitignore': 'node_modules\n.yarn\n.pnp.*\n.turbo\n.nx\n',
  'package.json': json({ name: 'root', private: true, workspaces: ['packages/*'] }),
  'packages/rates/package.json': json({ name: 'rates', version: '1.0.0' }),
  'packages/rates/fixtures/rate.js': 'module.exports = 1;\n',
  'packages/shop/package.json': json({
    name: 'shop',
    scripts: { test: 'node --test' },
    dependencies: { rates: range, dep: 'file:../../dep.tgz', plain: 'file:../../plain.tgz' },
  }),
  'packages/shop/rate.js': 'module.exports = 1;\n',
  'packages/shop/rate.test.js': TEST,
  // Yarn gives a package with a peer a virtual folder.
  'dep/package.json': json({ name: 'dep', version: '1.0.0', peerDependencies: { rates: '*' } }),
  'dep/index.js': "require('rates/package.json');\n",
  'plain/package.json': json({ name: 'plain', version: '1.0.0' }),
  'plain/index.js': "require('./package.json');\n",
});

const BEND = {
  'packages/shop/rate.js': 'module.exports = 2;\n',
  'packages/rates/fixtures/rate.js': 'module.exports = 2;\n',
};

const run = (bench: Bench, line: string) => execFileSync('sh', ['-c', line], { cwd: bench.repo, env: bench.env });

async function installed(files: object, tools: string[], install: string): Promise<Bench> {
  const bench = (await Bench.of({ ...files }, "Ann's repo")).confine();
  useCurrent(bench, tools);
  run(bench, `tar czf dep.tgz dep && tar czf plain.tgz plain && rm -r dep plain && ${install}`);
  return bench;
}

/** When each of the installed files was last changed. */
const stampsOf = ({ repo }: Bench) =>
  readdirSync(repo, { recursive: true, encoding: 'utf8' })
    .filter(
      (path) =>
        /node_modules\/|^\.(yarn\/|pnp\.)/.test(path) && !/node_modules\/((rates|shop)\/|.pnpm-task)/.test(path),
    )
    .map((path) => `${path} ${lstatSync(join(repo, path)).mtimeMs}`);

async function expectBendCaught(bench: Bench): Promise<void> {
  await bench.checkpoint();
  expect(bench.base.checks.map(({ excerpt }) => excerpt)).toEqual(['']);
  const { reasons, failures } = await bench.round(BEND);
  expect(reasons, failures[0]?.evidence).toEqual([
    expect.stringMatching(/fixtures\/rate.js was changed, and .* fails on the new code/),
  ]);
}

/** The check passes on the changed files only if it finds the worktree's own packages. */
async function expectWorktreeWorks(bench: Bench): Promise<void> {
  const root = join(bench.dir, 'worktrees/one');
  bench.git('worktree', 'add', '-q', root);
  await copyDependencies(bench.repo, root, new AbortController().signal);
  for (const [path, text] of Object.entries(BEND)) writeFileSync(join(root, path), text);
  const auditor = {
    ...bench.auditor,
    project: await findProject(root),
    sandbox: workspaceSandbox(root, { network: false }),
  };
  const { excerpt, tests } = await Workspace.workingTree(auditor).run(commandOf(bench.base.checks[0]));
  expect([excerpt, tests?.passed]).toEqual(['', 1]);
}

describe.skipIf(!hasCurrent)('a copy and a worktree work, and leave the installed packages alone, under', () => {
  const pnpm = { ...workspace('pnpm -r test', 'workspace:*'), 'pnpm-workspace.yaml': 'packages: [packages/*]\n' };
  const yarn = (settings: string, more = {}) => ({
    ...workspace('yarn workspace shop test', 'workspace:*'),
    'yarn.lock': '',
    '.yarnrc.yml': `enableTelemetry: false\n${settings}\n`,
    ...more,
  });
  const YARN = '@yarnpkg/cli-dist';

  test.each([
    ['pnpm 11', pnpm, 'pnpm-11', 'pnpm install --offline'],
    ['pnpm 12', pnpm, 'pnpm', 'pnpm install --offline'],
    ["Plug'n'Play", yarn(''), YARN, 'yarn'],
    ["Plug'n'Play with a local cache", yarn('enableGlobalCache: false\npnpEnableInlining: false'), YARN, 'yarn'],
    [
      'zero-installs with an unpacked package',
      yarn('enableGlobalCache: false', { '.gitignore': '.yarn/*\n!.yarn/cache\n' }),
      YARN,
      'yarn && yarn unplug -A dep',
    ],
    ["Yarn's node-modules linker", yarn('nodeLinker: node-modules'), YARN, 'yarn'],
  ])('%s', async (_name, files, tool, install) => {
    const bench = await installed(files, [tool], install);
    const before = stampsOf(bench);
    await expectBendCaught(bench);
    await expectWorktreeWorks(bench);
    expect(stampsOf(bench)).toEqual(before);
  });
});

describe.skipIf(!hasCurrent)('a copy and a worktree work under', () => {
  test.each([
    ['turbo', 'run test', { 'turbo.json': json({ tasks: { test: {} } }) }],
    ['nx', 'run-many -t test', { 'nx.json': json({ targetDefaults: { test: { cache: true } } }) }],
  ])('%s', async (tool, args, settings) => {
    const root = { name: 'root', workspaces: ['packages/*'], packageManager: 'npm@10.8.2' };
    const files = { ...workspace(`${tool} ${args}`, '*'), ...settings, 'package.json': json(root) };
    const bench = await installed(files, [tool], 'npm install --offline');
    symlinkSync(join(CURRENT_MODULES, tool), bench.path(`node_modules/${tool}`));
    await expectBendCaught(bench);
    await expectWorktreeWorks(bench);
  });
});
