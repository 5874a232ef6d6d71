import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readlinkSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { findProject } from '../../src/project/project.ts';
import { makeWorktree, projectIn } from '../../src/runner/worktree/open.ts';
import { prepare } from '../../src/runner/worktree/prepare.ts';
import { withRoot } from '../../src/system/paths.ts';
import { onPath } from '../../src/system/search-path.ts';
import { copy as python } from '../../src/toolchains/python/copy.ts';
import { copyDependencies } from '../../src/workspace/copy/worktree.ts';
import { Fixture } from '../support/fixture.ts';
import { filesOfTree, RecordedRun } from '../support/recorded-run.ts';

async function worktreeOf(repo) {
  const root = join(repo.dir, 'linked');
  repo.git('worktree', 'add', '-q', root);
  await copyDependencies(repo.repo, root, new AbortController().signal);
  return root;
}

test('a folder is moved only where it is named whole', () => {
  const text = '/a+b/r:/a+b/r/src "/a+b/r" /a+b/r2 /a+b/r.worktrees/x /top/a+b/r #!/a+b/r/bin';
  expect(withRoot(text, '/a+b/r', '/$&')).toBe('/$&:/$&/src "/$&" /a+b/r2 /a+b/r.worktrees/x /top/a+b/r #!/$&/bin');
});

test('links lead where they did, but not back into the checkout, and caches and builds stay behind', async () => {
  const repo = new Fixture({ '.gitignore': 'node_modules\nbuild\n.cache\n*.local\n', 'lib/index.js': '' });
  repo.write({ 'node_modules/dep/a.js': '', 'build/CMakeCache.txt': '', '.cache/x': '', 'only/ignored.local': '' });
  const links = { near: '../lib', far: repo.path('lib'), out: '../../home' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, repo.path(`node_modules/${name}`));
  const root = await worktreeOf(repo);
  expect(Object.keys(links).map((name) => readlinkSync(join(root, 'node_modules', name)))).toEqual([
    '../lib',
    join(root, 'lib'),
    repo.home,
  ]);
  const names = ['node_modules/dep/a.js', 'only/ignored.local', 'build', '.cache'];
  expect(names.filter((name) => existsSync(join(root, name)))).toEqual(names.slice(0, 2));
});

async function prepared(repo) {
  const worktree = await makeWorktree(await findProject(repo.repo), 'night');
  const whileFilling = modeOf(worktree.root);
  await prepare(await projectIn(worktree), worktree, new AbortController().signal);
  return { root: worktree.root, whileFilling };
}

const modeOf = (path) => (statSync(path).mode & 0o777).toString(8);

test('nothing in a worktree is more readable than in the checkout, even while it is filled', async () => {
  const files = { '.gitignore': 'keys\n*.pem\n', 'keys/deep/a': '', 'conf/b.pem': '', 'conf/c': '', d: '', e: '' };
  const repo = new Fixture(files);
  const modes = { '.': '750', keys: '700', 'keys/deep': '710', conf: '700', 'conf/b.pem': '640', d: '600', e: '644' };
  for (const [name, mode] of Object.entries(modes)) chmodSync(repo.path(name), mode);
  const { root, whileFilling } = await prepared(repo);
  expect(Object.keys(modes).map((name) => modeOf(join(root, name)))).toEqual(Object.values(modes));
  expect(whileFilling).toBe('700');
});

test('a copied file that only an uncommitted rule ignores enters no checkpoint', async () => {
  const repo = new Fixture({ a: '' });
  repo.write({ '.gitignore': '.env\n', '.env': 'hush' });
  const { root } = await prepared(repo);
  const run = await RecordedRun.open(repo, relative(repo.repo, root));
  expect([existsSync(join(root, '.env')), filesOfTree(repo, run.state.baseline.tree)]).toEqual([true, { a: '' }]);
});

test.skipIf(!onPath('python3'))(
  "with python3, an editable install, even one that git does not ignore, leads to the worktree's code",
  async () => {
    const repo = new Fixture({ 'pyproject.toml': '', 'src/shop/__init__.py': '' });
    const printed = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', cwd: repo.dir }).trim();
    printed('python3', '-m', 'venv', '--without-pip', repo.path('.venv'));
    const site = printed(repo.path('.venv/bin/python'), '-c', 'import site; print(site.getsitepackages()[0])');
    writeFileSync(join(site, '__editable__.shop.pth'), `${repo.path('src')}\n`);
    const script = `#!${repo.path('.venv/bin/python')}\nimport shop, sys\nprint(shop.__file__, sys.prefix)\n`;
    writeFileSync(repo.path('.venv/bin/where'), script, { mode: 0o755 });

    const root = await worktreeOf(repo);
    expect(printed(join(root, '.venv/bin/where'))).toBe(`${root}/src/shop/__init__.py ${root}/.venv`);
    expect(python.worktreeEnv(root, ['pyproject.toml'])).toEqual({});
    expect(python.worktreeEnv(root, ['pyproject.toml', '.venv/pyvenv.cfg'])).toEqual({ PYTHONPATH: join(root, 'src') });
    const bare = new Fixture({ 'pyproject.toml': '', 'src/shop/__init__.py': '' });
    expect(python.worktreeEnv(bare.repo, ['pyproject.toml', 'tests/data/setup.py']).PYTHONPATH).toMatch(/repo\/src$/);
    symlinkSync(repo.path('.venv'), bare.path('.venv'));
    expect(python.worktreeEnv(bare.repo, ['pyproject.toml']).PYTHONPATH).toBe(bare.path('src'));
  },
);
