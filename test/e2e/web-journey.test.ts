import { writeFileSync } from 'node:fs';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { markOf } from '../../src/journal/calls.ts';
import { findProject } from '../../src/project/project.ts';
import { CallRecord } from '../../src/runner/call-record.ts';
import { kill, processesOf } from '../support/processes.ts';
import { finish, MODELS, next, round, say, write } from '../support/replies.ts';
import { sketchRun } from '../support/sketched-run.ts';
import { SHOP, STORY } from '../support/story.ts';
import { hang, maker, meanwhile, opening, step, tiny, until, verdicts, when } from '../support/tiny.ts';
import { CHROMIUM, launchBrowser, startWeb, visit } from '../support/workbench.ts';

const TASK = '--help @README.md "Make the files" $(touch leak)';

describe.skipIf(!CHROMIUM)('the workbench on the real Codex (skipped without `chromium` on PATH)', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  async function open(fixture) {
    onTestFinished(() => kill(processesOf(fixture)));
    const web = await startWeb(fixture);
    const { page, faults } = await visit(browser, web.address);
    const sees = (text) => page.getByText(text).first().waitFor();
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    return { web, page, faults, sees, press };
  }

  test('start, note, answer, stop, resume, roll back and follow up, and the run outlives the workbench', async () => {
    const fixture = await tiny();
    const passed = { note: false, closing: false };
    const model = await fixture.serve({
      roots: [
        [...round(opening('a', {}, 'b')), say('Over.')],
        [next({ stop: 'ask', why: 'Which colour should b be?' }), say('I have a question.')],
        round(step('b')),
        [...round(step('b')), ...finish()],
        [...round(step('c')), ...finish()],
      ],
      children: [
        [when(() => passed.note, write({ a: 'a\n' })), say('Made a.')],
        [write({ draft: 'Half of b.\n' }), hang],
        maker('b'),
        [when(() => passed.closing, write({ c: 'c\n' })), say('Made c.')],
      ],
    });
    onTestFinished(model.close);
    const seenBy = (role, index) => model.requests.findLast((one) => one.role === role && one.index === index);
    const { web, page, faults, sees, press } = await open(fixture);

    await page.getByLabel('Task', { exact: true }).fill(TASK);
    await page.getByLabel("Manager's model").fill(MODELS.v2);
    await page.getByLabel("Executor's model").fill(MODELS.v1);
    await page.getByLabel("Executor's effort").fill('low');
    await press('Start');
    await sees('Make a');
    await page.getByLabel('Note').fill('Keep b short.');
    await press('Send note');
    await sees('Your note is waiting');
    const preview = { body: { move: 'rollback', round: 0 } };
    const { id, request } = await fixture.status();
    expect((await web.call(`/api/runs/${id}/preview`, preview)).json.error).toContain('unattended run is at work');
    passed.note = true;
    expect([request, fixture.exists('leak')]).toEqual([TASK, false]);

    await page.getByLabel('Your answer').fill('Green.');
    await sees('Which colour should b be?');
    await press('Answer and resume');
    await sees('The executor is working on round 2');
    await until(() => fixture.exists('draft'));
    expect(seenBy('root', 2).text).toContain('Green.');
    expect(seenBy('child', 1).text).toContain('Keep b short.');
    for (const index of [0, 1]) {
      expect(seenBy('root', index * 2).body.model).toBe(MODELS.v2);
      expect(seenBy('child', index).body).toMatchObject({ model: MODELS.v1, reasoning: { effort: 'low' } });
    }

    await press('Stop');
    await sees('You stopped it');
    await sees('Your note is waiting');
    await page.getByRole('link', { name: 'Round 2 Make b' }).click();
    await sees('Half of b.');
    await page.goBack();
    fixture.write({ draft: null });
    await press('Resume');
    await sees('Complete: checks passed');
    await sees('Passed in the final audit');
    expect(seenBy('child', 2).text).toContain('Keep b short.');
    expect(await page.locator('.round .badge').allTextContents()).toEqual(['pass', 'interrupted', 'pass']);

    await page.getByRole('link', { name: 'Round 1 Make a' }).click();
    await press('Roll back to here…');
    expect(await page.getByRole('list', { name: 'Files' }).textContent()).toBe('bremove');
    expect(fixture.exists('b')).toBe(true);
    await press('Restore files');
    await press('Close');
    expect([fixture.exists('a'), fixture.exists('b')]).toEqual([true, false]);
    await page.goBack();
    await sees('rolled back');
    await sees('Not verified');
    await press('Roll back…');
    await page.getByLabel('Go to').selectOption('undo');
    await sees('Brings back');
    await press('Restore files');
    await press('Close');
    expect(fixture.read('b')).toBe('b\n');

    const project = await findProject(fixture.repo);
    const message = { text: 'A task that was stopped early.', opensRun: true, after: markOf(project.store.latest()) };
    new CallRecord(project, { message, takesUp: false, run: null }).end({ cause: 'stopped', why: 'It was stopped.' });
    await page.getByLabel('Follow-up').fill('Now make c.');
    await press('Follow up');
    await sees('Round 4');
    expect((await web.close()).stdout).toContain('The unattended run goes on');
    passed.closing = true;
    await until(() => processesOf(fixture).length === 0);
    expect(await fixture.status()).toMatchObject({ id, status: 'complete', followUps: ['Green.', 'Now make c.'] });
    expect(await verdicts(fixture)).toEqual(['pass', 'interrupted', 'pass', 'pass']);
    expect(faults).toEqual([]);
  }, 400_000);

  test('a task with a worktree and a command of its own runs beside an unfinished run, and is steered there', async () => {
    const fixture = await tiny();
    const unfinished = await sketchRun(fixture, 'Left open');
    const model = await fixture.serve({
      roots: [[next({ stop: 'ask', why: 'Which name?' })], [...round(opening('b')), ...finish()]],
      children: [maker('b')],
      tokens: () => 999,
    });
    onTestFinished(model.close);
    const { page, faults, sees, press } = await open(fixture);
    const waits = 'echo "waiting for $((6 * 7))"; until test -f ../go; do sleep 0.1; done';
    await page.getByRole('link', { name: 'New task' }).click();
    await page.getByLabel('Task', { exact: true }).fill('Make a file');
    await page.getByLabel('Must pass').fill(waits);
    await page.getByLabel('Worktree').first().fill('night/one');
    await press('Start');
    await page.getByLabel('Your answer').fill('Call it b.');
    await press('Answer and start');
    await sees('waiting for 42');
    writeFileSync(`${fixture.repo}.worktrees/go`, '');
    await sees('Complete: checks passed');
    await sees('You required it');
    expect(await page.getByRole('list', { name: 'In worktrees' }).textContent()).toBe(
      'Make the filescompletenight/one',
    );
    await page.getByRole('link', { name: 'Usage' }).click();
    await sees('Which name?');
    expect(
      await page
        .getByRole('row', { name: /Round 1/ })
        .getByRole('cell')
        .nth(1)
        .textContent(),
    ).toMatch(/^2,000/);
    await page.getByRole('link', { name: 'All changes' }).click();
    await page.locator('.line.added', { hasText: 'b' }).waitFor();
    expect([fixture.git('show', 'night/one:b'), fixture.exists('b')]).toEqual(['b', false]);

    fixture.git('worktree', 'remove', '--force', `${fixture.repo}.worktrees/night-one`);
    await page.getByRole('link', { name: 'Go to the latest run' }).click();
    await sees(unfinished.id);
    expect(faults).toEqual([]);
  }, 300_000);

  test('a plain `codex` session shows live, with its failing test, log and diff, and can be abandoned', async () => {
    const fixture = await tiny({ checks: [{ name: 'test', run: 'node --test' }] }, SHOP);
    const { page, faults, sees, press } = await open(fixture);
    await sees('No runs yet');
    const [brokenShipping, falseClaim] = STORY.children[1];
    await fixture.codex({
      root: [
        ...round(opening('shipping', { accept: [{ run: 'node --test' }] })),
        next({ stop: 'blocked', why: 'The threshold is unclear.' }),
        say('Blocked.'),
      ],
      children: [[meanwhile(() => sees('A Codex session is at work'), brokenShipping), falseClaim]],
    });
    await sees('The manager claims it is blocked');
    await page.getByTitle('Round 1: 1 passing, 1 failing').click();
    expect(await page.getByRole('list', { name: 'Failing tests' }).textContent()).toContain('ships free from 50.00');
    await sees('Done: all tests pass.');
    await page.locator('.line.added', { hasText: 'cents > 5000' }).waitFor();
    await page.locator('summary', { hasText: 'check test' }).click();
    expect(await page.locator('details .output').textContent()).toContain('495');

    await page.goBack();
    await press('Abandon…');
    await press('Abandon');
    await sees('Run abandoned');
    expect((await fixture.status()).status).toBe('abandoned');
    expect(faults).toEqual([]);
  });
});
