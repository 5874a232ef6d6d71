import { writeFileSync } from 'node:fs';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findProject } from '../../src/project/project.ts';
import { CallRecord } from '../../src/runner/call-record.ts';
import { kill, processesOf } from '../support/processes.ts';
import { next, round, say } from '../support/replies.ts';
import { addOwnAgent, DONE, plans, serveAgent } from '../support/scripted-run.ts';
import { sketchRun } from '../support/sketched-run.ts';
import { SHOP, STORY } from '../support/story.ts';
import { meanwhile, opening, step, tiny, until, verdicts } from '../support/tiny.ts';
import { CHROMIUM, launchBrowser, spawnWeb, startWeb, visit } from '../support/workbench.ts';

const TASK = '--help @README.md "Make the files" $(touch leak)';

describe.skipIf(!CHROMIUM)('the workbench as it steers runs (skipped without `chromium` on PATH)', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  async function open(fixture, start = startWeb) {
    const web = await start(fixture);
    const { page, faults } = await visit(browser, web.address);
    onTestFinished(async () => {
      await Promise.all([page.close(), web.close()]);
      kill(processesOf(fixture));
    });
    const sees = (text) => page.getByText(text).first().waitFor();
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    return { web, page, faults, sees, press };
  }

  test('start, note, answer, stop, resume, roll back and follow up, and the run outlives the workbench', async () => {
    const fixture = addOwnAgent(await tiny(), '{model}');
    const passed = { note: false, closing: false };
    const once = (gate, shell) => () => until(() => passed[gate]).then(() => shell);
    const prompts = await serveAgent(fixture, {
      manager: [
        plans(opening('a', {}, 'b')),
        plans({ stop: 'ask', why: 'Which colour should b be?' }),
        ...[plans(step('b')), plans(step('b')), DONE, plans(step('c')), DONE],
      ],
      executor: [
        once('note', 'echo a > a'),
        'echo Half of b. > draft; sleep 600',
        'echo b > b',
        once('closing', 'touch c'),
      ],
    });
    const { web, page, faults, sees, press } = await open(fixture, spawnWeb);

    await page.getByLabel('Task', { exact: true }).fill(TASK);
    await page.getByLabel("Manager's agent").selectOption('own');
    await page.getByLabel("Manager's model").fill('large');
    await page.getByLabel("Executor's model").fill('small');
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
    expect(prompts.manager[2]).toContain('Green.');
    expect(prompts.executor[1]).toContain('Keep b short.');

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
    expect(prompts.executor[2]).toContain('Keep b short.');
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
    const message = { text: 'A task that was stopped early.', opensRun: true };
    const call = await CallRecord.begin(project, { message, takesUp: false, run: null });
    await call.end({ cause: 'stopped', why: 'It was stopped.' });
    await page.getByLabel('Follow-up').fill('Now make c.');
    await press('Follow up');
    await sees('Round 4');
    expect((await web.close()).stdout).toContain('The unattended run goes on');
    passed.closing = true;
    await until(() => processesOf(fixture).length === 0);
    expect(await fixture.status()).toMatchObject({ id, status: 'complete', followUps: ['Green.', 'Now make c.'] });
    const chosen = { manager: [{ agent: 'own', model: 'large' }], executor: [{ agent: 'own', model: 'small' }] };
    expect((await fixture.status()).agents).toMatchObject(chosen);
    expect(await verdicts(fixture)).toEqual(['pass', 'interrupted', 'pass', 'pass']);
    expect(faults).toEqual([]);
  }, 400_000);

  test('a task with a worktree and a command of its own runs beside an unfinished run, and is steered there', async () => {
    const fixture = await tiny();
    const unfinished = await sketchRun(fixture, 'Left open');
    await serveAgent(fixture, {
      manager: [plans({ stop: 'ask', why: 'Which name?' }), plans(opening('b')), DONE],
      executor: ['echo b > b'],
    });
    const { page, faults, sees, press } = await open(fixture);
    const waits = 'echo "waiting for $((6 * 7))"; until test -f ../go; do sleep 0.1; done';
    await page.getByRole('link', { name: 'New task' }).click();
    await page.getByLabel('Task', { exact: true }).fill('Make a file');
    await page.getByLabel('Must pass').fill(waits);
    await page.getByLabel('Worktree').first().fill('night/one');
    await page.getByLabel("Manager's agent").selectOption('own');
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
    await page.getByRole('link', { name: 'All changes' }).click();
    await page.locator('.line.added', { hasText: 'b' }).waitFor();
    expect([fixture.git('show', 'night/one:b'), fixture.exists('b')]).toEqual(['b', false]);

    fixture.git('worktree', 'remove', '--force', `${fixture.repo}.worktrees/night-one`);
    await page.getByRole('link', { name: 'Go to the latest run' }).click();
    await sees(unfinished.id);
    expect(faults).toEqual([]);
  }, 300_000);

  test('an interactive session shows live, with its failing test, log and diff, and can be abandoned', async () => {
    const fixture = await tiny({ checks: [{ name: 'test', run: 'node --test' }] }, SHOP);
    const { page, faults, sees, press } = await open(fixture);
    await sees('No runs yet');
    const [brokenShipping, falseClaim] = STORY.children[1];
    await fixture.play({
      tokens: () => 999,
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
    await page.getByRole('link', { name: 'Usage' }).click();
    const cells = page.getByRole('row', { name: /Round 1/ }).getByRole('cell');
    expect(await cells.nth(1).textContent()).toMatch(/^1,998/);
    await press('Abandon…');
    await press('Abandon');
    await page.getByRole('link', { name: 'Timeline' }).click();
    await sees('Run abandoned');
    expect((await fixture.status()).status).toBe('abandoned');
    expect(faults).toEqual([]);
  });
});
