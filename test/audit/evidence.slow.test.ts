// What a passing round has shown, what it costs, and what the commands may write as they run.
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { missingWaivers } from '../../src/loop/decide/verdict.ts';
import { describeOutcome } from '../../src/report/describe.ts';
import { Bench, policyFile } from '../support/bench.ts';
import { PACKAGE_ROOT } from '../support/fixture.ts';

const HEAD = `const { equal } = require('node:assert');
const { it } = require('node:test');
const fs = require('node:fs');
fs.appendFileSync(process.env.TMPDIR + '/ran', require('node:path').basename(__filename, '.test.js'));
`;
const testFile = (cases) =>
  HEAD +
  Object.entries(cases)
    .map(([name, body]) => `it('${name}', () => {\n  ${body}\n});\n`)
    .join('');
const is = (key, value) => `equal(require('../rates.js').${key}, ${value});`;
const rates = (values) => ({ 'rates.js': `module.exports = ${JSON.stringify(values)};\n` });
const SHOP = {
  ...rates({ a: 1, b: 2 }),
  'test/a.test.js': testFile({ a: is('a', 1) }),
  'test/b.test.js': testFile({ b: is('b', 2) }),
};

/** The test files that have run since the last call, a letter for each run. */
function ran() {
  const file = join(process.env.TMPDIR, 'ran');
  const letters = [...readFileSync(file, { flag: 'a+', encoding: 'utf8' })].sort().join('');
  rmSync(file);
  return letters;
}

async function shop(files = {}, policy = {}) {
  const bench = await Bench.of({ ...SHOP, 'AGENTS.md': policyFile({ checks: ['node --test'], ...policy }), ...files });
  await bench.checkpoint();
  ran();
  return bench;
}

test('a new test that fails on the old source is evidence, and only its file is run again', async () => {
  const bench = await shop();
  const gained = { 'test/a.test.js': testFile({ a: is('a', 1), c: is('c', 3) }) };
  const shown = await bench.round({ ...rates({ a: 1, b: 2, c: 3 }), ...gained }, { passedBefore: true });
  expect([shown.reasons, shown.flags]).toEqual([[], []]);
  expect(shown.facts).toContain('1 new test fails without the change: test/a.test.js > c');
  expect(ran()).toBe('aaab');

  const idle = { 'test/c.test.js': testFile({ c: is('a', 1) }) };
  const unshown = await bench.round(
    { ...rates({ a: 1, b: 2, c: 3 }), ...idle },
    { accept: ['node --test test/c.test.js'] },
  );
  expect(unshown.flags).toEqual([expect.stringContaining('nothing shows the change')]);

  const onlyAtHome = { 'test/c.test.js': testFile({ c: "fs.statSync('.git/lh');" }) };
  const { facts } = await bench.round({ ...rates({ a: 1, b: 2, c: 3 }), ...onlyAtHome });
  expect(facts).toEqual([expect.stringContaining('could not be tried without the change')]);

  const refactored = await bench.round(rates({ b: 2, a: 1 }), { passedBefore: true });
  expect([refactored.flags, refactored.facts]).toEqual([[], [expect.stringContaining('accept passed before')]]);
});

test('a change of behaviour costs one run of the suite, and is offered a waiver by name that then holds', async () => {
  const bench = await shop();
  bench.auditor.turn = 'a';
  const raised = { ...rates({ a: 5, b: 2 }), 'test/a.test.js': testFile({ a: is('a', 5) }) };
  const waive = missingWaivers(await bench.round(raised));
  expect(waive).toEqual(['test/a.test.js > a']);
  expect(ran()).toBe('aaaab');
  expect((await bench.round(raised, { waive })).reasons).toEqual([]);
  expect(ran()).toBe('a');
});

test('a test file that another imports is put back for that one too', async () => {
  const helper = (body) => `${testFile({ a: is('a', 1) })}exports.same = ${body};\n`;
  const bench = await shop({
    'test/a.test.js': helper('equal'),
    'test/b.test.js': `const { same } = require('./a.test.js');\n${testFile({ b: "same(require('../rates.js').b, 2);" })}`,
    'test/c.test.js': testFile({ c: '' }),
  });
  const { reasons } = await bench.round({ ...rates({ a: 1, b: 9 }), 'test/a.test.js': helper('() => {}') });
  expect(reasons).toEqual([expect.stringMatching(/as it was it fails on the new code: test\/b.test.js > b/)]);
});

test('a failed accept is reported without waiting for the checks', async () => {
  const bench = await shop();
  const { reasons, results } = await bench.round({ work: '' }, { accept: ['test -f missing'] });
  expect([reasons.length, results.map(({ kind }) => kind), ran()]).toEqual([1, ['accept'], '']);
});

test('input data may change with the snapshots made from it, and data that the code reads may not', async () => {
  const compare = (input) => `equal(fs.readFileSync('${input}', 'utf8'), fs.readFileSync('test/out.snap', 'utf8'));`;
  const files = {
    'samples/in.txt': '1',
    'test/out.snap': '1',
    'test/c.test.js': testFile({ c: compare('samples/in.txt') }),
  };
  const regenerated = { 'samples/in.txt': '2', 'test/out.snap': '2' };
  expect((await (await shop(files)).round(regenerated)).reasons).toEqual([]);
  const shipped = await shop({ ...files, 'reader.js': "exports.path = 'samples/in.txt';\n" });
  expect((await shipped.round(regenerated)).reasons).toEqual([expect.stringContaining('test/out.snap was changed')]);
});

describe('files that the commands write', () => {
  const writer = (path, text = "'x'") => ({
    'test/w.test.js': testFile({
      w: `fs.mkdirSync(require('node:path').dirname('${path}'), { recursive: true }); fs.writeFileSync('${path}', ${text});`,
    }),
  });

  test('may not appear in a locked folder or outside the scope, and are not learnt as by-products', async () => {
    const bench = await shop({}, { locked: ['migrations'] });
    const locked = await bench.round(writer('migrations/2.sql'));
    expect(locked).toMatchObject({ reasons: [expect.stringContaining('migrations/2.sql is locked')], byproducts: [] });
    const outside = await bench.round(writer('docs/note.txt'), { scope: ['test'] });
    expect(outside).toMatchObject({ reasons: ['changed outside the scope: docs/note.txt'], byproducts: [] });
    expect(outside.flags).toEqual([expect.stringContaining('the commands themselves wrote docs/note.txt')]);
  });

  test.each([
    ['a tracked log', 'test.log', 'String(Math.random())'],
    ['a tracked report with a time in it', 'report.json', 'String(Math.random())'],
    ['a tracked file that they settle once', 'report.json', "'settled'"],
  ])("fail no round when the user's own check rewrites %s", async (_, path, text) => {
    const bench = await shop({ ...writer(path, text), [path]: 'old' });
    const { reasons, changes } = await bench.round(rates({ b: 2, a: 1 }), { scope: ['rates.js'] });
    expect([reasons, changes, ran()]).toEqual([[], [{ path: 'rates.js', status: 'modified' }], 'abw']);
  });

  test('still fail a round if they are source that never settles', async () => {
    const bench = await shop({ 'stamp.js': '' });
    const { reasons } = await bench.round(writer('stamp.js', "'// ' + Math.random()"));
    expect(reasons).toEqual([expect.stringContaining('files kept changing')]);
  });
});

test('a type checker that was red may keep its errors, on any line, and may not gain one', async () => {
  const old = "export const a: number = 'one';\n";
  const bench = await Bench.of({
    'AGENTS.md': policyFile({ checks: [{ name: 'types', run: 'node_modules/.bin/tsc' }] }),
    '.gitignore': 'node_modules\n',
    'tsconfig.json': '{ "compilerOptions": { "noEmit": true, "types": [], "lib": ["es5"] } }',
    'a.ts': old,
  });
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), bench.path('node_modules'));
  await bench.checkpoint();
  const moved = await bench.round({ 'a.ts': `\n\n${old}` });
  expect([moved.reasons, describeOutcome(moved)]).toEqual([[], 'no new failures; 1 error was already there']);
  const { reasons } = await bench.round({ 'a.ts': `${old}export const b: string = 2;\n` });
  expect(reasons).toEqual([expect.stringMatching(/check types .* has 1 new error: a\.ts:2: .*not assignable/)]);
  expect((await bench.round({ 'tsconfig.json': '{' })).reasons).not.toEqual([]);
});
