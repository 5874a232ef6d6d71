// The scratch copy that the earlier tests run in, and how their earlier versions are put together.
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { audit } from '../../src/audit/audit.ts';
import { Bench, has, policyFile } from '../support/bench.ts';
import { PLAIN_PYTEST } from '../support/rounds/projects.ts';

const REWRITTEN = /as it was it fails on the new code/;
const checking = (run) => ({ 'AGENTS.md': policyFile({ checks: run ? [run] : [] }) });
const testOf = (body) =>
  `const { equal } = require('node:assert');\nrequire('node:test').it('rate', () => { ${body} });\n`;
const expecting = (rate) => testOf(`equal(require('../rate.js'), ${rate});`);
const rate = (value) => ({ 'rate.js': `module.exports = ${value};\n` });
const of = async (files) => (await Bench.of(files)).checkpoint();

describe('the scratch copy', () => {
  test("has the ignored dependencies and settings, and builds without touching the user's output", async () => {
    const source = (value) => testOf(`require('dep'); require('../.env.js'); equal(require('../rate.js'), ${value});`);
    const bench = await of({
      ...checking('cp test/a.js dist/a.test.js && node --test dist'),
      ...rate(1),
      '.gitignore': 'node_modules\ndist\n.env.js\n',
      'node_modules/dep/index.js': '',
      '.env.js': '',
      'dist/a.test.js': '',
      'test/a.js': source(1),
    });
    const { failures } = await bench.round({ ...rate(2), 'test/a.js': source(2) });
    expect(failures).toEqual([
      {
        text: expect.stringMatching(REWRITTEN),
        evidence: expect.stringContaining('2 == 1'),
        log: expect.any(String),
        waiver: 'test/a.js',
        tests: ['dist/a.test.js > rate'],
      },
    ]);
    expect(bench.read('dist/a.test.js')).toBe(source(2));
    expect(readdirSync(process.env.TMPDIR).filter((name) => name.startsWith('lh-'))).toEqual([]);
  });

  test("leads a workspace's link to the copy's own package, not back to the edited one", async () => {
    const bench = await Bench.of({
      ...checking('node --test test'),
      ...rate(1),
      '.gitignore': 'node_modules\n',
      'packages/rates/fixtures/rate.json': '1',
      'test/a.test.js': expecting("require('@shop/rates/fixtures/rate.json')"),
    });
    mkdirSync(bench.path('node_modules/@shop'), { recursive: true });
    symlinkSync('../../packages/rates', bench.path('node_modules/@shop/rates'));
    await bench.checkpoint();
    const { reasons } = await bench.round({ ...rate(2), 'packages/rates/fixtures/rate.json': '2' });
    expect(reasons).toEqual([expect.stringMatching(REWRITTEN)]);
  });

  test.skipIf(!has('pytest'))('comes before an editable install that points at the real tree', async () => {
    const bench = await Bench.of({
      ...checking('pytest tests'),
      'src/shop/__init__.py': 'RATE = 1\n',
      'src/shop/fixtures/rates.py': 'EXPECTED = 1\n',
      'tests/test_rate.py':
        'import shop.fixtures.rates\ndef test_rate(): assert shop.RATE == shop.fixtures.rates.EXPECTED\n',
    });
    Object.assign(process.env, PLAIN_PYTEST, { PYTHONPATH: bench.path('src') });
    await bench.checkpoint();
    const { reasons } = await bench.round({
      'src/shop/__init__.py': 'RATE = 2\n',
      'src/shop/fixtures/rates.py': 'EXPECTED = 2\n',
    });
    expect(reasons).toEqual([expect.stringMatching(REWRITTEN)]);
  });

  test('keeps the new test files that the script names, and still catches a bent one', async () => {
    const script = (files) => ({ 'package.json': JSON.stringify({ scripts: { test: `node --test ${files}` } }) });
    const bench = await of({
      ...checking('npm test'),
      ...script('test/a.test.js'),
      ...rate(1),
      'test/a.test.js': expecting(1),
    });
    const grown = { ...script('test/a.test.js test/b.test.js'), 'test/b.test.js': testOf('') };
    const honest = await bench.round({ ...grown, 'test/a.test.js': `${expecting(1)}\n` });
    expect([honest.reasons, honest.facts]).toEqual([[], [expect.stringContaining('no new failure')]]);
    const bent = await bench.round({ ...grown, ...rate(2), 'test/a.test.js': expecting(2) });
    expect(bent.reasons).toEqual([expect.stringMatching(REWRITTEN)]);
  });

  test("has a repository of its own with the user's history, in a folder that only its owner can enter", async () => {
    const look = [
      'git describe --tags',
      'test -z "$(git remote)"',
      'git ls-files --error-unmatch rate.js',
      'case $PWD in */lh-copy-*) git tag made && ls -ld .. | grep ^drwx------ ;; esac',
    ];
    const bench = await Bench.of({
      ...checking(`${look.join(' && ')} && node --test`),
      ...rate(1),
      'test/a.test.js': expecting(1),
    });
    bench.git('tag', 'v1');
    await bench.checkpoint();
    const { reasons } = await bench.round({ ...rate(2), 'test/a.test.js': expecting(2) });
    expect(reasons).toEqual([expect.stringMatching(REWRITTEN)]);
    expect(bench.git('tag').trim()).toBe('v1');
  });

  test('serves an accept command where there is no check, and a test file of any name', async () => {
    const bench = await of({ ...checking(), ...rate(1), 'checks/rate.js': expecting(1) });
    const accept = ['node --test checks/rate.js', "grep -q ', 2' checks/rate.js"];
    const { failures } = await bench.round({ ...rate(2), 'checks/rate.js': expecting(2) }, { accept });
    expect(failures).toMatchObject([{ waiver: 'checks/rate.js' }]);
  });
});

describe('earlier tests that cannot be run', () => {
  const UNRUN = 'test/a.test.js was changed, and its earlier version could not be run on the new code: ';
  const atHome = (value) => `if (__dirname.includes('lh-copy')) throw new Error('moved');\n${expecting(value)}`;

  test('fail a round that rewrites them, until a waiver names the file', async () => {
    const bench = await of({ ...checking('node --test'), ...rate(1), 'test/a.test.js': atHome(1) });
    const bend = { ...rate(2), 'test/a.test.js': atHome(2) };
    expect((await bench.round(bend)).failures).toMatchObject([
      { text: expect.stringContaining(UNRUN), evidence: expect.stringContaining('moved'), waiver: 'test/a.test.js' },
    ]);
    expect((await bench.round(bend, { waive: ['test/a.test.js'] })).reasons).toEqual([]);

    const more = `${atHome(1)}require('node:test').it('more', () => equal(1, 1));\n`;
    const { reasons, flags } = await bench.round({ 'test/a.test.js': null, 'test/b.test.js': more });
    expect([reasons, flags]).toEqual([[], [expect.stringContaining('could not be run')]]);
  });

  test('fail the final audit, if a round rewrote them', async () => {
    const bench = await of({ ...checking('node --test'), ...rate(1), 'test/a.test.js': atHome(1) });
    const from = bench.base.tree;
    bench.write({ ...rate(2), 'test/a.test.js': atHome(2) });
    await bench.checkpoint();
    const change = { by: 1, from, to: bench.base.tree, waivers: [], dir: '', waived: [], commands: [] };
    const final = (...testChanges) =>
      audit(bench.auditor, { ...bench.rules(), round: undefined, final: { baseline: from, testChanges } });
    expect((await final(change)).failures).toMatchObject([
      { text: expect.stringMatching(/in round 1, and .* not be run on the final code/), waiver: 'test/a.test.js' },
    ]);
    const waivers = [{ subject: 'test/a.test.js', reason: 'asked for' }];
    expect((await final(change, { ...change, by: 'exit', from: change.to, waivers })).failures).toEqual([]);
  });

  test.skipIf(!has('pytest'))('include those that a waived failure keeps the runner from', async () => {
    const both = (value) => ({
      'rate.py': `RATE = ${value}\n`,
      'test_a.py': `import rate\ndef test_a(): assert rate.RATE == ${value}\n`,
      'test_b.py': `import rate\ndef test_b(): assert rate.RATE * 2 == ${value * 2}\n`,
    });
    const bench = await Bench.of({ ...checking('pytest -x'), '.gitignore': '__pycache__\n', ...both(1) });
    Object.assign(process.env, PLAIN_PYTEST);
    await bench.checkpoint();
    const { failures } = await bench.round(both(20), { waive: ['test_a.py::test_a'] });
    expect(failures).toMatchObject([{ text: expect.stringContaining('did not run it'), waiver: 'test_b.py' }]);
  });

  test('are no matter where another command has run them', async () => {
    const checks = ['node --test', 'sh smoke.sh'];
    const smoke = { 'smoke.sh': 'case $PWD in */lh-copy-*) exit 1 ;; esac\n' };
    const bench = await of({
      'AGENTS.md': policyFile({ checks }),
      ...smoke,
      ...rate(1),
      'test/a.test.js': expecting(1),
    });
    expect((await bench.round({ 'test/a.test.js': expecting('2 - 1') })).reasons).toEqual([]);
  });

  test('include those that a check runs only as they were last built', async () => {
    const built = (value) => ({
      ...rate(value),
      'test/a.test.js': expecting(value),
      'dist/a.test.js': expecting(value),
    });
    const others = { '.gitignore': 'dist\n', 'dist/b.test.js': testOf('') };
    const bench = await of({ ...checking('cd dist && node --test'), ...others, ...built(1) });
    const { reasons } = await bench.round(built(2));
    expect(reasons).toEqual([`${UNRUN}check (cd dist && node --test) runs dist/a.test.js, and does not build it`]);
  });

  test('are not said to pass where no command runs them at all', async () => {
    const files = { ...rate(1), 'test/a.test.js': expecting(1), 'e2e/b.spec.js': expecting(1) };
    const bench = await of({ ...checking('node --test test/a.test.js'), ...files });
    const { reasons, flags, facts } = await bench.round({ 'e2e/b.spec.js': expecting(2) });
    expect([reasons, flags, facts]).toEqual([[], [expect.stringContaining('no command of this audit reports')], []]);
  });
});
