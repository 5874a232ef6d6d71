// What the loop does about new code that its tests do not hold, and where a person sees it.
import { expect, onTestFinished, test } from 'vitest';
import { kit } from '../support/in-process.ts';
import { finish, judgement, review, round, say, write } from '../support/replies.ts';
import { COUPON } from '../support/rounds/new-code.ts';
import { contract, doing, turn } from '../support/shipping.ts';
import { tiny } from '../support/tiny.ts';
import { startWeb } from '../support/workbench.ts';

const testOf = (body) =>
  `const assert = require('node:assert');\nrequire('node:test').it(${JSON.stringify(body)}, () => {\n  ${body}\n});\n`;
const CALL = "require('../src/coupon.js').applyCoupon(1000, 10)";
const SOURCE = { 'src/coupon.js': COUPON };
const HOLDS = { 'test/coupon.test.js': testOf(`assert.equal(${CALL}, 900);`) };
const FIRST = contract({ goal: 'Coupons', done: ['true'], accept: ['node --test'] });
const GAP = 'no test runs 4 new statements: 4 in src/coupon.js (applyCoupon)';

async function shop(policy = {}) {
  const project = await tiny(
    { checks: ['node --test'], ...policy },
    { 'src/cart.js': '', 'test/cart.test.js': testOf('assert(true);') },
  );
  project.commit();
  return project;
}

test('an executor that leaves a function untested is sent back with its lines, and every view has the figures', async () => {
  const project = await shop({ repairs: 1, review: 'final' });
  const { children, manager } = await project.play({
    root: [...round(FIRST), ...finish(), ...review(), say('Done.')],
    children: [[...doing(SOURCE), ...doing(HOLDS)], [judgement('pass')]],
  });
  expect(children[0]).toContain(GAP);
  expect(children[0]).toContain('no test runs src/coupon.js:2-4');
  expect(manager).toContain('tests run 3 of 4 changed statements');
  expect(children[1]).toMatch(/Gaps in the tests[^\n]*\\?n?\s*- no test runs src\/coupon\.js:2/);

  const figures = {
    coverage: { statements: 4, run: 3, missed: [{ file: 'src/coupon.js', line: 2 }] },
    mutants: { caught: 2, missed: [] },
  };
  const run = await project.status();
  expect(run).toMatchObject({ status: 'complete', flags: [], ...figures, rounds: [{ verdict: 'pass', ...figures }] });
  const words = /tests run 3 of 4 changed statements, and catch 2 of 2 mutants\W+no test runs src\/coupon\.js:2/i;
  expect((await kit(project, ['status'])).stdout).toMatch(words);
  expect((await kit(project, ['report'])).stdout.replaceAll('`', '')).toMatch(words);

  const web = await startWeb(project);
  onTestFinished(web.close);
  for (const query of ['round=1&part=own', 'part=verified']) {
    const { held, items } = await web.get(`runs/${run.id}/changes?${query}`);
    const lines = await web.get(`runs/${run.id}/changes/0?${query}`);
    expect([held, items.map(({ gaps }) => gaps)]).toEqual([expect.stringMatching(/^Tests run 3 of 4/), [1, 0]]);
    expect(lines.items.filter(({ gap }) => gap)).toMatchObject([{ after: 2, gap: 'No test runs this' }]);
  }
});

test('it is sent back only once, and what remains is one flag', async () => {
  const project = await shop({ repairs: 3 });
  const { children } = await project.play({
    root: [...round(FIRST), ...finish()],
    children: [[...doing(SOURCE), say('It needs a card reader.')]],
  });
  expect(children[0].split(GAP)).toHaveLength(2);
  expect(await project.status()).toMatchObject({ status: 'complete', flags: [`round 1: ${GAP}`] });
});

test('nor at all if its scope has no room for a test', async () => {
  const project = await shop({ repairs: 1 });
  const { rounds } = await turn(project, [[{ scope: ['src'] }, SOURCE]]);
  expect(rounds).toMatchObject([{ verdict: 'pass', flags: [GAP] }]);
});

test('pages with no tests are flagged once a run, what `may_change` names never, and other code each time', async () => {
  const project = await shop();
  const file = (path) => ({ [path]: COUPON.replaceAll('cents', path.replace(/\W/g, '')) });
  const run = await turn(
    project,
    [
      [{ accept: ['test -f src/pages/home.js'] }, file('src/pages/home.js')],
      [{ accept: ['test -f src/pages/about/team.js'] }, file('src/pages/about/team.js')],
      [{ accept: ['test -f src/till.js'], may_change: { 'src/till*': 'It needs a card reader' } }, file('src/till.js')],
      [{ accept: ['test -f src/till-2.js'] }, file('src/till-2.js')],
      [{ accept: ['test -f src/tax.js'] }, file('src/tax.js')],
    ],
    true,
  );
  expect(run.flags).toEqual([
    expect.stringMatching(/^round 1: no test runs .*home\.js/),
    expect.stringMatching(/^round 5: no test runs .*tax\.js/),
  ]);
  expect(run.coverage).toMatchObject({ statements: 20, run: 0 });
});

test('tests that hold nothing fail their round, and the final audit does not let that work through', async () => {
  const project = await shop();
  const hollow = { ...SOURCE, 'test/coupon.test.js': testOf(`${CALL};`) };
  const { manager } = await project.play({
    root: [...round(FIRST), ...finish(), write({ '.lh-state/next.yaml': 'stop: ask\nwhy: What now?\n' }), say('?')],
    children: [doing(hollow)],
  });
  expect(manager).toMatch(/may_change:\W+n?\s*\\?"?src\/coupon\.js/);
  expect(await project.status()).toMatchObject({
    status: 'paused',
    rounds: [{ verdict: 'fail' }],
    finalAudit: { passed: false, reasons: [expect.stringContaining('the new tests do not hold applyCoupon')] },
  });
});

test("what tests run out of coverage's sight is called untested neither in its round nor at the end", async () => {
  const project = await shop();
  const inChild = `assert.equal(require('node:child_process').execFileSync(process.execPath, ['-p', "${CALL.replace('..', '.')}"], { env: {} }), '900\\n');`;
  const run = await turn(
    project,
    [[{ accept: ['node --test'] }, { ...SOURCE, 'test/coupon.test.js': testOf(inChild) }]],
    true,
  );
  expect(run).toMatchObject({ status: 'complete', flags: [], coverage: null, mutants: { caught: 2 } });
});

test('a project with no tests hears that no coverage could be had, and nothing fails', async () => {
  const project = await shop({ checks: [], repairs: 1 });
  const { rounds } = await turn(project, [[{ accept: ['test -f src/coupon.js'] }, SOURCE]]);
  expect(rounds).toMatchObject([
    { verdict: 'pass', flags: [], coverage: null, facts: ['no coverage could be had of src/coupon.js'] },
  ]);
});

test('`verify --base` gives a branch the same figures', async () => {
  const project = await shop();
  project.git('checkout', '-qb', 'work');
  project.write({ ...SOURCE, ...HOLDS });
  project.commit();
  const verify = async (...flags) =>
    (await kit(project, ['verify', '--base', 'main', '--no-sandbox', ...flags])).stdout;
  expect(JSON.parse(await verify('--json'))).toMatchObject({
    passed: true,
    coverage: { statements: 4, run: 3 },
    mutants: { caught: 2 },
  });
  expect(await verify()).toContain('tests run 3 of 4 changed statements; not run: src/coupon.js:2');
});
