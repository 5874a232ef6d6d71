// What keeps a run cheap: `last`, a slow suite's rounds, and the review of a follow-up.
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { findProject } from '../../src/project/project.ts';
import { finish, judgement, review, round, say, write } from '../support/replies.ts';
import { judges, run } from '../support/scripted-run.ts';
import { maker, meanwhile, opening, step, tiny, verdicts } from '../support/tiny.ts';

const runsOf = (project) => readFileSync(project.path('../runs'), 'utf8').split('\n').filter(Boolean);
const noting = (project, what) => `echo ${what} >> ${project.path('../runs')}`;
const proposal = (yaml) => `printf 'Next:\\r\\n\\r\\n\`\`\`yaml\\r\\n${yaml}\\r\\n\`\`\`\\r\\n'`;
const FIRST = 'goal: Make a\\ndone: [test -f a]\\nstep: Make a\\naccept: [test -f a]';

describe('`last: true`', () => {
  test('gives the final audit with the verdict, and the suite runs once, in a clean checkout', async () => {
    const project = await tiny({}, { '.gitignore': '.cache\n', '.cache/old': '' });
    project.setPolicy({ checks: [noting(project, '$PWD')] });
    const { manager, requests } = await project.play({
      root: [...round(opening('a', { last: true })), ...review(), say('Checks passed.')],
      children: [maker('a'), [judgement('pass')]],
    });
    expect(manager).toMatch(/Round 1: PASS[^[]*\[lh\] Not done yet: checks passed; the review remains/);
    expect([(await project.status()).status, requests.filter(({ role }) => role === 'root').length]).toEqual([
      'complete',
      6,
    ]);
    expect(runsOf(project).map((folder) => folder === project.repo)).toEqual([true, false]);
  });

  test('completes nothing if `done` is not met', async () => {
    const project = await tiny();
    const { manager } = await project.play({
      root: [...round(opening('a', { last: true }, 'b')), ...round(step('b', { last: true })), say('Checks passed.')],
      children: [maker('a'), maker('b')],
    });
    expect(manager).toMatch(
      /Round 1: PASS.*the final audit failed.*test -f b.*Round 2: PASS.*Final audit: checks passed/s,
    );
    expect((await project.status()).status).toBe('complete');
  });

  test('under `run` takes one manager, whose message holds the contract', async () => {
    const project = await tiny({ review: 'final' });
    const scripts = { manager: [proposal(`${FIRST}\\nlast: true`)], executor: ['touch a'], reviewer: [judges('pass')] };
    const { exitCode, prompts } = await run(project, ['--task', 'Make a'], scripts);
    expect([exitCode, prompts.manager.length, prompts.reviewer.length]).toEqual([0, 1, 1]);
  });

  test('under `run` leaves a veto to the next manager', async () => {
    const project = await tiny({ review: 'final' });
    const manager = [proposal(`${FIRST}\\nlast: true`), proposal('stop: blocked\\nwhy: It is too hard')];
    const { prompts } = await run(project, ['--task', 'Make a'], {
      manager,
      executor: ['touch a'],
      reviewer: [judges('fail', 'It is empty')],
    });
    expect(prompts.manager[1]).toMatch(/vetoed this tree.*It is empty/s);
    expect((await project.status()).pause).toEqual({ cause: 'blocked', why: 'It is too hard' });
  });
});

test('after a follow-up the reviewer gets what has changed since its approval', async () => {
  const project = await tiny({ review: 'final' });
  const reviewer = [judges('pass')];
  await run(project, ['--task', 'Make a'], {
    manager: [proposal(`${FIRST}\\nlast: true`)],
    executor: ['touch a'],
    reviewer,
  });
  const manager = [proposal('step: Make b\\naccept: [test -f b]\\nlast: true')];
  const { prompts, exitCode } = await run(project, ['--resume', '--task', 'And b'], {
    manager,
    executor: ['touch b'],
    reviewer,
  });
  const [, from, to] = /has passed the earlier work.*git diff (\w+) (\w+)/.exec(prompts.reviewer[0]);
  expect([exitCode, project.git('diff', '--name-only', from, to)]).toEqual([0, 'b']);
  expect(prompts.reviewer[0]).toContain('new since that review:\n- And b');
});

describe('a slow suite', () => {
  const NAMES = ['a', 'b', 'c'];
  const source = (name, more = '') => ({ [`src/${name}.js`]: `exports.name = () => '${name}';\n${more}` });

  /** Its first run takes long, as far as the kit can tell. */
  async function slowProject() {
    const project = await tiny({ checks: [{ name: 'test', run: 'node --test test' }], mutants: 0 });
    for (const name of NAMES) {
      const text = `const { name } = require('../src/${name}.js'), fs = require('fs');
require('node:test').test('${name} has its name', () => {
  fs.appendFileSync(${JSON.stringify(project.path('../runs'))}, '${name}\\n');
  require('assert').equal(name(), '${name}');
  ${name === 'c' ? "require('assert').doesNotMatch(fs.readFileSync('src/' + 'b.js', 'utf8'), /secret/);" : ''}
});`;
      project.write({ ...source(name), [`test/${name}.test.js`]: text });
    }
    return project;
  }

  async function slowDown(project) {
    const { store } = await findProject(project.repo);
    const { id, base } = store.latest();
    const checks = base.checks.map((check) => ({ ...check, ms: 60_000 }));
    await store.record(id, { type: 'measured', tree: base.tree, checks, byproducts: [] });
    writeFileSync(project.path('../runs'), '');
  }

  const edits = (name, more) => ({
    contract: { step: `Edit ${name}`, accept: [`grep -q '${more}' src/${name}.js`] },
    executor: [write(source(name, `// ${more}`)), say('Done.')],
  });

  async function play(project, rounds, end = finish()) {
    const [first, ...rest] = rounds.map(({ contract }, at) =>
      at === 0 ? { goal: 'Edit', done: ['true'], ...contract } : contract,
    );
    const [[edit, ...words], ...others] = rounds.map(({ executor }) => executor);
    const children = [[meanwhile(() => slowDown(project), edit), ...words], ...others];
    return project.play({ root: [...[first, ...rest].flatMap(round), ...end], children });
  }

  test('runs in a round only where the change reaches, says so, and runs whole at the end', async () => {
    const project = await slowProject();
    const { manager } = await play(project, [edits('a', 'one'), edits('b', 'two')]);
    expect(manager).toContain(
      'No failures; 2 tests that the change cannot reach left for the final audit. 1 test passed.',
    );
    expect([runsOf(project).slice(0, 2), runsOf(project).slice(2).sort()]).toEqual([['a', 'b'], NAMES]);
    expect(await project.status()).toMatchObject({ status: 'complete', finalAudit: { outcome: 'checks passed' } });
  });

  test('still fails a round that breaks a test which it reaches', async () => {
    const project = await slowProject();
    await play(
      project,
      [{ ...edits('a', 'name'), executor: [write({ 'src/a.js': "exports.name = () => 'z';" }), say('Done.')] }],
      [],
    );
    expect((await project.status()).rounds[0].reasons).toEqual([expect.stringContaining('a has its name')]);
  });

  test('has the final audit name the round that broke a test which was left out', async () => {
    const project = await slowProject();
    await play(project, [edits('a', 'one'), edits('b', 'secret'), edits('a', 'one three')]);
    expect(await verdicts(project)).toEqual(['pass', 'pass', 'pass']);
    expect((await project.status()).finalAudit.reasons).toEqual([
      expect.stringContaining('c has its name'),
      expect.stringMatching(/^round 2 broke it: check test/),
    ]);
  });
});
