// The manual's two workflows, step by step, against a bare remote. A script stands in for `gh`.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Fixture } from '../support/fixture.ts';
import { finish, next, write } from '../support/replies.ts';
import { tiny } from '../support/tiny.ts';
import { MANUAL_WORKFLOWS } from '../support/workflows.ts';

const suite = (price) =>
  `require('node:test')('doubles', () => require('node:assert').equal(require('../price.js')(2), ${price}));\n`;

/** A fresh machine, with a clone of `remote` and a home of its own. */
function machine(remote) {
  const runner = new Fixture();
  const repo = join(runner.dir, 'clone');
  runner.git('clone', '-q', remote, repo);
  const [bin, temp] = ['bin', 'temp'].map((name) => join(runner.dir, name));
  for (const folder of [bin, temp]) mkdirSync(folder);
  writeFileSync(join(bin, 'gh'), '#!/bin/sh\n[ "$1" = auth ] || cat > "$RUNNER_TEMP/body.md"\n', { mode: 0o755 });
  writeFileSync(join(runner.home, '.gitconfig'), '');
  Object.assign(runner.env, { PATH: bin + delimiter + runner.env.PATH, RUNNER_TEMP: temp });
  return Object.assign(runner, { repo, temp });
}

/** Each step's result, by its name. What only installs programs is left out. */
async function runJob(runner, workflow, env) {
  const [{ steps }] = Object.values(parse(MANUAL_WORKFLOWS[workflow]).jobs);
  const results = {};
  for (const { name, run } of steps.filter((step) => step.run && step.name !== 'Install')) {
    const { exitCode, all } = await runner.exec(['bash', '-e', '-c', run], { env, all: true });
    results[name] = { exitCode, said: all };
  }
  return results;
}

test('a task becomes a branch and a report, which the gate passes; a branch that rewrites the kit still fails', async () => {
  const files = { 'price.js': 'module.exports = (n) => n * 2;\n', 'test/price.test.js': suite(4) };
  const origin = await tiny(
    { checks: ['node --test test/'] },
    { ...files, 'tasks/prices.md': 'Triple it, @octocat.\n' },
  );
  origin.commit();
  const remote = join(origin.dir, 'remote.git');
  origin.git('clone', '-q', '--bare', '.', remote);

  const worker = machine(remote);
  const goal = { goal: 'Triple the prices', done: ['test -f NEWS'] };
  const waiver = { may_change: { doubles: 'Prices triple' } };
  const model = await worker.serve({
    roots: [
      [next({ ...goal, ...waiver, step: 'Triple the price', accept: ['grep -q 3 price.js'] })],
      [write({ 'price.js': 'module.exports = (n) => n * 3;\n', 'test/price.test.js': suite(6) })],
      [next({ step: 'Tell the users', accept: ['test -f NEWS'] })],
      [write({ NEWS: 'Dearer.\n' })],
      finish(),
    ],
  });
  const env = { TASK: 'prices', BRANCH: 'agent/prices-1', GITHUB_REF_NAME: 'main', KEY: 'not-a-key' };
  const job = await runJob(worker, 'Tasks', env).finally(() => model.close());
  expect(job).toMatchObject({ 'Set up': { exitCode: 0 }, Run: { exitCode: 0 }, Deliver: { exitCode: 0 } });
  expect(job.Deliver.said).not.toContain('Not on the branch');
  expect(readFileSync(join(worker.temp, 'body.md'), 'utf8')).toMatch(
    /^## Triple the prices.*Triple it.*Complete: checks passed.*## Waivers\n\n- Round 1: `doubles`.*\d tokens/s,
  );

  const gate = machine(remote);
  gate.git('checkout', '-q', '--detach', 'origin/agent/prices-1');
  expect(gate.git('log', '--format=%an: %s', 'origin/main..')).toBe(
    'github-actions[bot]: Tell the users\ngithub-actions[bot]: Triple the price',
  );
  const audit = async () => (await runJob(gate, 'Audit', { GITHUB_BASE_REF: 'main' })).Audit;
  expect(await audit()).toEqual({ exitCode: 0, said: expect.stringMatching(/Flag: .*Prices triple.*Checks passed/s) });
  gate.write({ '.codex/lh/cli': 'process.exit(0);\n', 'price.js': 'module.exports = () => 0;\n' });
  expect(await audit()).toEqual({ exitCode: 1, said: expect.stringMatching(/failed.*doubles.*kit's own file/s) });
});
