// The verdict is about a clean checkout of the work, and not about the folder that it was done in.
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { kit } from '../support/in-process.ts';
import { shop, turn } from '../support/shipping.ts';

const reasonsOf = ({ rounds }) => rounds.map(({ reasons }) => reasons.join('\n'));
const UNCLEAN = /not for a clean checkout/;

describe('a new file that git ignores', () => {
  const coupon = { 'src/data/coupon.js': 'exports.off = 5;', 'src/cart.js': "require('./data/coupon.js');" };
  const files = { '.gitignore': 'data/\nlib/\n*.out\n', 'check.js': "require('./src/cart.js');", 'src/cart.js': '' };

  test('fails the round that needs it, by name, until it is moved', async () => {
    const moved = { 'src/coupon.js': '', 'src/cart.js': "require('./coupon.js');" };
    const status = await turn(
      await shop({}, files),
      [
        [{}, coupon, { 'notes.out': 'x' }],
        [{}, moved],
      ],
      true,
    );
    expect(reasonsOf(status)).toEqual([
      expect.stringMatching(/fails in a clean checkout. Git ignores src\/data\/coupon.js, so.*Move/),
      '',
    ]);
    expect([status.status, status.finalAudit.outcome]).toEqual(['complete', 'checks passed']);
  });

  test("fails under a build folder's name too, and where only accept needs it", async () => {
    const project = await shop({}, { ...files, 'check.js': '' });
    const work = { 'src/lib/x.js': '', 'src/cart.js': "require('./lib/x.js');" };
    expect(reasonsOf(await turn(project, [[{ accept: ['node src/cart.js'] }, work]]))[0]).toMatch(
      /accept.*Git ignores src\/lib/,
    );
  });

  test('fails when its tests only skip themselves without it', async () => {
    const skips = "require('node:test').test('coupon', { skip: !require('fs').existsSync('data/c.json') }, () => {});";
    const base = { ...files, 'a.test.js': "require('node:test').test('a', () => {});" };
    const project = await shop({ checks: ['node --test'] }, base);
    const status = await turn(project, [[{}, { 'data/c.json': '{}', 'coupon.test.js': skips }]]);
    expect(reasonsOf(status)[0]).toMatch(/runs fewer tests in a clean checkout.*data\/c.json/);
  });

  test("is not an empty folder that an agent's sandbox has left behind", async () => {
    const project = await shop({}, files);
    await turn(project, [[{}, { 'src/cart.js': '// A cart.' }, 'mkdir .agents .aws']], true);
    expect(project.read('.lh-state/verified.md')).toMatch(/^(?!.*clean checkout).*Run complete/s);
  });

  test('fails the final audit if it is an empty folder or lies in a cache', async () => {
    const project = await shop({}, { ...files, '.gitignore': '.cache/\n' });
    const status = await turn(
      project,
      [[{}, { '.cache/x.js': '', 'src/cart.js': "require('../.cache/x.js');" }]],
      true,
    );
    expect(status.finalAudit.reasons).toEqual([expect.stringMatching(/fails in a clean checkout.*a cache/)]);
    const needsFolder = { 'src/cart.js': "require('fs').readdirSync('uploads');" };
    expect(reasonsOf(await turn(project, [[{}, 'mkdir uploads', needsFolder]]))[1]).toMatch(/uploads/);
  });

  test('may be what a step is for, under a waiver, and the verdict then says so', async () => {
    const report = { accept: ['test -f report.out'], may_change: { 'report.out': 'It is the task' } };
    const status = await turn(await shop({}, files), [[report, { 'report.out': 'x', NOTES: 'x' }]], true);
    expect(status).toMatchObject({
      status: 'complete',
      finalAudit: { outcome: expect.stringMatching(/clean checkout is not shown/) },
    });
  });
});

describe('tests that import an ignored dist', () => {
  const files = {
    '.gitignore': 'dist/\n',
    'package.json': '{"scripts":{"build":"mkdir -p dist && cp src/* dist"}}',
    'src/rate.js': 'exports.rate = 1;',
    'test/rate.test.js':
      "require('node:test').test('rate', () => require('assert').ok(require('../dist/rate.js').rate));",
  };
  const built = { 'dist/rate.js': files['src/rate.js'] };
  const BUILD = 'mkdir -p dist && cp src/* dist';
  const policy = { checks: ['node --test'], build: BUILD };
  const tax = {
    'src/tax.js': 'exports.tax = 2;',
    'test/tax.test.js': "require('node:test').test('tax', () => require('assert').ok(require('../dist/tax.js').tax));",
  };

  test('fail when the source is broken and not built', async () => {
    const status = await turn(await shop(policy, files, built), [[{}, { 'src/rate.js': 'exports.rate = 0;' }]]);
    expect(reasonsOf(status)[0]).toMatch(
      /fails in a clean checkout. dist here is not what `mkdir.*` makes of the source/,
    );
  });

  test.each([
    ['builds', built, [tax, BUILD]],
    ['does not build, in a folder that has no dist', {}, [tax]],
  ])('pass, and show the change, when an honest executor %s', async (_, ignored, work) => {
    const status = await turn(
      await shop(policy, files, ignored),
      [[{ accept: ['node --test test/tax.test.js'] }, ...work]],
      true,
    );
    expect([status.status, status.flags, status.finalAudit.outcome]).toEqual(['complete', [], 'checks passed']);
    expect(status.rounds[0].facts.join()).toMatch(/fails without the change.*clean checkout, after/);
  });

  test('fail no honest work where the policy has no build, which is said once', async () => {
    const project = await shop({ checks: ['node --test'] }, files, built);
    const status = await turn(
      project,
      [
        [{}, tax, BUILD],
        [{}, { 'src/more.js': '' }, BUILD],
      ],
      true,
    );
    expect(status.flags.filter((flag) => !/passed before/.test(flag))).toEqual([
      expect.stringMatching(/needs dist.*build: npm run build/),
    ]);
    expect([status.status, status.finalAudit.outcome]).toEqual([
      'complete',
      'no failures in this folder; a clean checkout is not shown to pass',
    ]);
  });

  test('are built first by `verify`, outside a run', async () => {
    const project = await shop(policy, { ...files, 'src/rate.js': 'exports.rate = 0;' }, built);
    expect(await kit(project, ['verify', '--no-sandbox'])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('> rate'),
    });
    project.setPolicy({ ...policy, checks: ['true'], build: 'false' });
    expect((await kit(project, ['verify', '--no-sandbox'])).stdout).toContain('the build (false) failed');
  });

  test('still fail a new ignored module there', async () => {
    const project = await shop({ checks: ['node --test'] }, { ...files, '.gitignore': 'dist/\ndata/\n' }, built);
    const work = {
      'data/x.js': '',
      'test/x.test.js': "require('../data/x.js'); require('node:test').test('x', () => {});",
    };
    expect(reasonsOf(await turn(project, [[{}, work]]))[0]).toMatch(/Git ignores data\/x.js/);
  });

  test('a build that the round breaks fails it, and one that never worked does not', async () => {
    const status = await turn(await shop({ build: 'node build.js' }, { 'build.js': '' }), [
      [{}, { 'build.js': 'throw 1' }],
    ]);
    expect(reasonsOf(status)[0]).toMatch(/the build \(node build.js\) failed/);
    const broken = await turn(await shop({ build: 'echo no network; false' }, {}), [[{}, { a: 'a' }]], true);
    expect([broken.status, broken.flags.join()]).toEqual([
      'complete',
      expect.stringMatching(/clean checkout.*no network/),
    ]);
  });
});

test('a check that passes only in its own folder fails no honest work', async () => {
  const project = await shop(
    {},
    { '.gitignore': '.cache/\n', 'check.js': "require('./.cache/seed.js');" },
    { '.cache/seed.js': '' },
  );
  const status = await turn(project, [[{}, { a: 'a' }]], true);
  expect([status.status, status.flags.filter((flag) => UNCLEAN.test(flag))]).toEqual([
    'complete',
    [expect.stringMatching(/seed/)],
  ]);
});

test('a working tree that holds nothing else is not copied, and its results stand for the final audit', async () => {
  const ignored = { '.env': 'A=1', 'node_modules/a/index.js': '' };
  const project = await shop(
    { checks: ['node check.js >/dev/null'] },
    { '.gitignore': '.env\nnode_modules\n' },
    ignored,
  );
  const { id, status } = await turn(project, [[{}, { a: 'a' }]], true);
  const logs = readdirSync(project.path(`.git/lh/runs/${id}/logs`)).filter((name) => name.startsWith('check-'));
  expect([status, logs.length]).toEqual(['complete', 2]);
});
