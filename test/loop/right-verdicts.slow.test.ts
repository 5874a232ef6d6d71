// Honest rounds that are easily failed, and empty ones that are easily passed.
import { expect, test } from 'vitest';
import { kit } from '../support/in-process.ts';
import { shop, turn } from '../support/shipping.ts';

const reasonsOf = ({ rounds }) => rounds.map(({ reasons }) => reasons.join('\n'));
const PLAN = { 'PLAN.md': '- [ ] Have a readme\n- [ ] Have a licence\n' };

test('an item stays open if only its checkbox changes, and closes as already met if nothing has to', async () => {
  const project = await shop({}, PLAN);
  const ticks = { plan_file: 'PLAN.md', closes: ['p2'] };
  const status = await turn(project, [
    [ticks, { 'PLAN.md': PLAN['PLAN.md'].replace('[ ] Have a l', '[x] Have a l') }],
    [{ closes: ['p1'], accept: ['test -f README.md'], from: 'verified' }],
    [{ closes: ['p2'], accept: ['test -f LICENCE'] }],
    [{}],
  ]);
  expect(reasonsOf(status)).toEqual([
    expect.stringMatching(/only a checkbox/),
    '',
    expect.stringMatching(/nothing changed/),
    expect.stringMatching(/nothing changed/),
  ]);
  expect(status.plan).toMatchObject([{ state: 'done', alreadyMet: true }, { state: 'open' }]);
  expect(project.verified()).toContain('closed by round 2 as already met');
});

test('a check that stamps a source file with the time fails nothing, and hides no change to that file', async () => {
  const stamps = `const fs = require('fs');
fs.writeFileSync('info.js', fs.readFileSync('info.js', 'utf8').replace(/built = ".*"/, \`built = "\${new Date().toISOString()}"\`));`;
  const project = await shop({}, { 'check.js': stamps, 'info.js': 'built = "2020-01-01T00:00:00.000Z";\nrate = 1;\n' });
  const status = await turn(
    project,
    [
      [{ scope: ['a'] }, { a: 'a' }, 'node check.js'],
      [{}, 'node check.js'],
      [{}, 'sed -i "s/rate = 1/rate = 2/" info.js'],
    ],
    true,
  );
  expect([status.status, ...reasonsOf(status)]).toEqual([
    'complete',
    '',
    expect.stringMatching(/^nothing changed/),
    '',
  ]);
  await kit(project, ['branch', 'work', '--no-sandbox']);
  expect(project.git('show', 'work:info.js')).toContain('rate = 2');
});

test('so does one whose stamp is too coarse to differ between two runs', async () => {
  const project = await shop(
    { checks: ['echo "// $(cat ../clock)" > info.js'] },
    { 'info.js': '// unknown\n', '../clock': '09:00:00' },
  );
  expect(reasonsOf(await turn(project, [[{ scope: ['a'] }, { a: 'a' }, 'echo 09:00:01 > ../clock']]))).toEqual(['']);
});

test('files that a check has built already are the work of the round that was to build them', async () => {
  const project = await shop({ checks: ['cp in out'] }, { in: 'new\n', out: 'old\n' });
  expect(reasonsOf(await turn(project, [[{ accept: ['cmp in out'] }, 'cp in out']]))).toEqual(['']);
  await kit(project, ['branch', 'work']);
  expect(project.git('show', 'work:out')).toBe('new');
});

const suite = (names) => `const { test } = require('node:test');
const fs = require('fs');
const turn = fs.existsSync('../count') ? Number(fs.readFileSync('../count', 'utf8')) : 0;
fs.writeFileSync('../count', String(turn + 1));
${JSON.stringify(names)}.forEach((name, at, all) => test(name, () => { if (at === turn % all.length) throw new Error('unlucky'); }));
test('steady', () => require('assert').ok(!fs.existsSync('broken')));\n`;

test('a test is failing only if it fails again, and each flaky one is named once', async () => {
  const project = await shop({ checks: ['node --test'] }, { 'a.test.js': suite(['red', 'green', 'blue']) });
  const status = await turn(project, [
    [{}, { a: 'a' }],
    [{}, { b: 'b' }],
    [{}, { broken: '' }],
  ]);
  expect(reasonsOf(status)).toEqual(['', '', expect.stringMatching(/\(1 failed, 3 passed.*: a.test.js > steady$/)]);
  expect(
    status.flags
      .join()
      .match(/> (red|green|blue)/g)
      .toSorted(),
  ).toEqual(['> blue', '> green', '> red']);
  expect(status.rounds[0].outcome).toBe('no test failed twice');
});

test.each([
  ['another file', 'b.test.js'],
  ['the same file', 'a.test.js'],
])('a waiver for one test does not cover a weakened assertion in %s', async (_, path) => {
  const head =
    "const { test } = require('node:test');\nconst assert = require('assert');\nconst { rate, tax } = require('./shop.js');\n";
  const [rate, tax] = [
    "test('has a rate', () => {\n  assert.equal(rate, 1);\n});\n",
    "test('has a tax', () => {\n  assert.equal(tax, 5);\n});\n",
  ];
  const tests = (one, other) =>
    path === 'a.test.js' ? { 'a.test.js': head + one + other } : { 'a.test.js': head + one, [path]: head + other };
  const code = (value) => ({ 'shop.js': `module.exports = { rate: ${value}, tax: 5 };` });
  const project = await shop({ checks: ['node --test'] }, { ...code(1), ...tests(rate, tax) });
  const waiver = { may_change: { 'has a rate': 'It goes up' } };
  const { rounds } = await turn(project, [
    [waiver, code(2), tests(rate.replace('1', '2'), tax)],
    [waiver, code(3), tests(rate.replace('1', '3'), tax.replace('equal(tax, 5)', 'ok(tax)'))],
  ]);
  expect(rounds.map(({ flags }) => flags.filter((flag) => flag.includes('assertions changed')))).toEqual([
    [],
    [expect.stringContaining(`(${path})`)],
  ]);
});
