// What the kit leaves on disk outside the project's files.
import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProject } from '../../src/project/project.ts';
import { temporaryName } from '../../src/system/files.ts';
import { installProbes } from '../../src/toolchains/probes/install.ts';
import { withCache } from '../../src/workspace/cache.ts';
import { executorCaches } from '../../src/workspace/run/packages.ts';
import { removeAllTemporary, removeTemporary, temporaryFolder } from '../../src/workspace/temporary.ts';
import { Bench } from '../support/bench.ts';
import { PACKAGE_ROOT } from '../support/fixture.ts';

const temporary = () => readdirSync(process.env.TMPDIR as string).filter((name) => name.startsWith('lh-'));

/** Makes one of each kind of temporary folder in a process that is then killed. */
async function killedWhileAtWork(bench: Bench, privateDir: string): Promise<void> {
  const source = (path: string) => `require(${JSON.stringify(join(PACKAGE_ROOT, 'src', path))})`;
  const script = `const dir = ${JSON.stringify(privateDir)}, kit = ${source('workspace/temporary.ts')};
    kit.temporaryFolder(dir, 'reports');
    kit.recurringFolder(dir, 'copy');
    require('fs').mkdirSync(${source('system/files.ts')}.temporaryName(dir + '/stage'), { recursive: true });
    ${source('workspace/cache.ts')}.withCache(dir, 'target', () => process.kill(process.pid, 'SIGKILL'));`;
  await bench.exec(['tsx', '-e', script], { env: { TMPDIR: process.env.TMPDIR as string } });
}

async function linkedWorktree(bench: Bench, name: string) {
  bench.git('worktree', 'add', '-q', `../${name}`);
  const project = await findProject(bench.path(`../${name}`));
  executorCaches(project, true);
  await withCache(project.repo.privateDir, 'cache', async (folder) => writeFileSync(join(folder, 'built'), ''));
  return project.repo.privateDir;
}

test("a killed process's folders go at the next use, and a live one's stay", async () => {
  const bench = await Bench.of({});
  const { privateDir } = bench.auditor.project.repo;
  const held = [temporaryFolder(privateDir, 'held'), temporaryName(join(privateDir, 'held'))];
  mkdirSync(held[1] as string);
  await killedWhileAtWork(bench, privateDir);
  const drafts = () => readdirSync(privateDir).filter((name) => name.endsWith('.tmp'));
  expect([temporary().length, drafts().length]).toEqual([4, 2]);
  await bench.run('true');
  expect([temporary().length, drafts().length]).toEqual([1, 1]);
  expect(held.filter(existsSync)).toEqual(held);
});

test("a removed worktree's folders go at the next use, and a purge takes only its own worktree's", async () => {
  const bench = await Bench.of({});
  await linkedWorktree(bench, 'staying');
  const staying = temporary();
  expect(staying).toHaveLength(2);
  await killedWhileAtWork(bench, await linkedWorktree(bench, 'removed'));
  bench.git('worktree', 'remove', '../removed');
  await bench.run('true');
  expect(temporary()).toEqual(staying);
  removeAllTemporary(await linkedWorktree(bench, 'purged'));
  expect(temporary()).toEqual(staying);
  removeAllTemporary(bench.auditor.project.repo.privateDir);
  expect([temporary(), bench.exists('.git/lh/temporary')]).toEqual([[], false]);
});

test('clearing a temporary folder follows no link out of it', async () => {
  const bench = await Bench.of({ mine: '' });
  const { privateDir } = bench.auditor.project.repo;
  const folder = temporaryFolder(privateDir, 'test');
  mkdirSync(join(folder, 'deep'));
  symlinkSync(bench.repo, join(folder, 'deep/link'));
  chmodSync(join(folder, 'deep'), 0o555);
  removeTemporary(privateDir, folder);
  expect([existsSync(folder), bench.exists('mine')]).toEqual([false, true]);
});

test("`node --test` finds nothing of the kit's in .git", async () => {
  const bench = await Bench.of({ 'a.test.js': "require('node:test')('passes', () => {});" });
  const { project } = bench.auditor;
  installProbes(project.repo.privateDir);
  executorCaches(project, true);
  bench.auditor.keepsArtifacts = true;
  const names = 'test/a.js test.js b.test.cjs c_test.mjs test-d.js';
  const { artifacts } = await bench.run(`cd "$LH_ARTIFACTS"; mkdir test; echo 'throw 1' | tee ${names} latest.js`);
  expect(artifacts?.files.filter(({ name }) => !name.endsWith('.txt'))).toMatchObject([{ name: 'latest.js' }]);
  const { exitCode, stdout } = await bench.exec([process.execPath, '--test']);
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/tests 1\n/)]);
});

test("the private folder is its owner's alone, also a linked worktree's and one that was open to others", async () => {
  const bench = await Bench.of({});
  mkdirSync(bench.path('.git/lh'), 0o755);
  bench.git('worktree', 'add', '-q', '../linked');
  bench.auditor.project = await findProject(bench.path('../linked'));
  await bench.run('true');
  const modes = ['.git/lh', '.git/worktrees/linked/lh'].map((name) => statSync(bench.path(name)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o700]);
});
