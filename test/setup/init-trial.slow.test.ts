// `init` tries the checks that it found, with no terminal.
import { describe, expect, test } from 'vitest';
import { has } from '../support/bench.ts';
import { type Files, Fixture } from '../support/fixture.ts';
import { inProcess } from '../support/in-process.ts';

async function init(files: Files, ...args: string[]) {
  const project = inProcess(new Fixture(files));
  const { stdout, exitCode } = await project.kit(['init', '--yes', '--trust', ...args]);
  expect(exitCode).toBe(0);
  return { project, stdout };
}

const script = (test: string) => ({ 'package.json': JSON.stringify({ scripts: { test } }) });

test('a check that passes is said to, and a second init does not try it again', async () => {
  const { project, stdout } = await init({
    ...script('node --test'),
    'a.test.js': "require('node:test').it('a', () => {});\n",
  });
  expect(stdout).toMatch(/`npm test` passed \(1 test\)[\s\S]*Next: run/);
  expect((await project.kit(['init', '--yes'])).stdout).not.toContain('Running');
});

test.each([
  ['a missing runner', script('no-such-runner || exit 1'), /no-such-runner: .*not found\nInstall what it needs/],
  ['a runner with no tests', script('node --test'), /ran no test.*\nIf the project has tests/],
])('%s is named, and so is --check', async (_, files, said) => {
  const { stdout } = await init(files);
  expect(stdout).toMatch(said);
  expect(stdout).toContain('init --check "COMMAND"');
});

test('--no-trial and --dry-run run nothing', async () => {
  for (const flag of ['--no-trial', '--dry-run']) {
    expect((await init(script('touch ran'), flag)).project.exists('ran')).toBe(false);
  }
});

describe.skipIf(!has('pytest'))('pytest', () => {
  const imports = { 'shop.py': '', 'tests/test_shop.py': 'import shop\ndef test_it(): pass\n' };
  const stray = { 'tests/test_a.py': 'def test_it(): assert 0\n', 'examples/test_old.py': 'import gone\n' };

  test.each([
    ['a project that is not on the path', imports, /run: python3? -m pytest\n/],
    ['a stray file beside the tests', stray, /run: pytest tests\n/],
  ])('for %s, the spelling that works is chosen, and uninstall takes it for its own', async (_, files, check) => {
    const { project, stdout } = await init(files);
    expect(stdout).toMatch(/`pytest` has 1 error outside any test.*No module named.*so the check is now/);
    expect(project.read('AGENTS.md')).toMatch(check);
    await project.kit(['uninstall', '--yes']);
    expect(['AGENTS.md', '.codex', '.git/lh'].filter((name) => project.exists(name))).toEqual([]);
  });

  test('no spelling that leaves working tests out is chosen', async () => {
    const { project, stdout } = await init({ ...stray, 'more/test_b.py': 'def test_it(): pass\n' });
    expect(stdout).toMatch(/in examples\/test_old\.py \(.*No module named 'gone'\)\.\nFix that, or .*--check/);
    expect(project.read('AGENTS.md')).toContain('run: pytest\n');
  });

  test("the user's own spelling stays", async () => {
    const { project, stdout } = await init(imports, '--check', 'pytest');
    expect(stdout).toContain("No module named 'shop'");
    expect(project.read('AGENTS.md')).toContain('run: pytest\n');
  });
});
