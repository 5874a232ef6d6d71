// What the page makes of states that are written straight into the records, with no agent.

import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { waitingMessage } from '../../src/project/calls.ts';
import { findProject } from '../../src/project/project.ts';
import { whileMarked } from '../../src/project/running-command.ts';
import { applyRollback, planRollback } from '../../src/recovery/rollback.ts';
import { CallRecord } from '../../src/runner/call-record.ts';
import { takeLease } from '../../src/runner/control.ts';
import { STOPPED } from '../../src/runner/next-action.ts';
import { saveTests } from '../../src/workspace/results/lists.ts';
import { tally } from '../../src/workspace/results/tests.ts';
import { Fixture } from '../support/fixture.ts';
import { RecordedRun } from '../support/recorded-run.ts';
import { sketchRun } from '../support/sketched-run.ts';
import { CHROMIUM, launchBrowser, spawnWeb, startWeb, visit } from '../support/workbench.ts';

const PATIENT = { timeout: 60_000 };

describe.skipIf(!CHROMIUM)('what the page tells (skipped without `chromium` on PATH)', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  async function open(fixture, options = {}, start = startWeb) {
    const web = await start(fixture);
    const { page, faults } = await visit(browser, web.address, options);
    onTestFinished(async () => {
      await Promise.all([page.close(), web.close()]);
      expect(faults).toEqual([]);
    });
    const sees = (text) => page.getByText(text).first().waitFor();
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    return { web, page, sees, press, project: await findProject(fixture.repo) };
  }

  test('a call shows as it plans, checks and waits, and an answer that it never passed on stays in view', async () => {
    const fixture = new Fixture();
    const run = await sketchRun(fixture);
    await run.record({ type: 'paused', pause: { cause: 'ask', why: 'Which colour?' } });
    const { page, sees, press, project } = await open(fixture);
    const lease = await takeLease(project);
    const message = { text: 'Green.', opensRun: false };
    const call = await CallRecord.begin(project, { message, takesUp: false, run: run.id });
    await sees('The manager is planning');
    await sees('Your answer is on its way');

    const logs = run.store.logs(run.id);
    writeFileSync(join(logs, 'slow.log'), 'compiling\n');
    await whileMarked(logs, 'npm test', 'slow.log', sees(/\$ npm test\s+compiling/));
    call.update({ failure: { role: 'executor', kind: 'limit', message: 'You have hit your limit.' } });
    call.does('waiting', new Date(Date.now() + 7_200_000).toISOString());
    await sees('Waiting out a usage limit until');
    await sees("The executor's model request failed: You have hit your limit");

    await call.end(STOPPED);
    lease.release();
    await sees('Your answer has not reached the manager yet');
    await press('Take it back to edit');
    await expect.poll(() => page.getByLabel('Your answer').inputValue(), PATIENT).toBe('Green.');
    expect(waitingMessage(project)).toBeUndefined();
  });

  test('a task that asks takes the place of the complete run before it, until it is dropped', async () => {
    const run = await RecordedRun.open();
    await run.round('pass', { a: 'a' });
    await run.complete();
    const message = { text: 'Paint it', opensRun: true };
    const call = await CallRecord.begin(run.project, { message, takesUp: false, run: null });
    call.update({ question: 'Which colour?' });
    await call.end({ cause: 'idle', why: 'the manager asks: Which colour?' });
    const { page, sees, press } = await open(run.fixture);
    await sees('Which colour?');
    expect([await page.locator('h1').textContent(), await page.title()]).toEqual([
      'Paint it',
      'Question · repo · lh-codex-kit',
    ]);

    await page.getByLabel('Your answer').fill('Green.');
    await page.getByText('Agents, models and limits').click();
    await page.getByLabel('Most rounds').fill('1.5');
    await page.getByText('Agents, models and limits').click();
    await press('Answer and start');
    expect(await page.getByRole('alert').textContent()).toBe('"1.5" is not a limit. Give a whole number above 0.');
    await expect.poll(() => page.evaluate('document.activeElement.ariaLabel'), PATIENT).toBe('Most rounds');

    await press('Drop this task');
    await sees('Run complete');
    await page.getByRole('link', { name: /Paint it/ }).click();
    await page.getByRole('link', { name: 'Use as a new task' }).click();
    expect(await page.getByRole('textbox', { name: 'Task' }).inputValue()).toBe('Paint it');
  });

  test("a phone's first screen has what is unmet, flagged and asked; lists unfold; Back finds the place", async () => {
    const fixture = new Fixture();
    const run = await sketchRun(fixture);
    const tests = Array.from({ length: 25 }, (_, at) => ({ file: 'a.test.js', name: `case ${at}`, status: 'failed' }));
    const strays = ['a', 'b', 'c', 'd', 'e', 'the last stray'];
    await run.rounds(
      { failure: 'tests fail', tests: tally(tests) },
      { failure: 'changed outside the scope: a, b, c, d, e and 1 more', items: strays, tests: { passed: 25 } },
      ...Array.from({ length: 60 }, () => ({ flags: ['a flag of many words '.repeat(9)], tests: { passed: 25 } })),
      { step: 'תקן את cart.js!', failure: 'lint fails', tests: { passed: 25 } },
    );
    saveTests(run.store.logs(run.id), 'check-1.log', tests);
    await run.record({ type: 'paused', pause: { cause: 'ask', why: 'Which colour?' } });
    const { page, sees, press } = await open(fixture, { viewport: { width: 375, height: 667 } });
    for (const text of ['2 of 2 unmet', 'The README explains it', 'round 62: a flag', 'Which colour?']) {
      const { y, height } = await page.getByText(text).first().boundingBox();
      expect(y + height, text).toBeLessThan(667);
    }
    const fill = (n) =>
      page.getByTitle(`Round ${n}:`).evaluate((bar) => getComputedStyle(bar.firstChild).backgroundColor);
    expect(await fill(63)).not.toBe(await fill(4));
    expect(await page.getByText('תקן את').evaluate((step) => getComputedStyle(step).direction)).toBe('rtl');

    await page.getByRole('button', { name: 'Show earlier' }).click();
    await press('Show all 25 failing tests');
    await sees('case 24');
    await page.locator('.round', { hasText: 'outside the scope' }).getByRole('button').click();
    await sees('the last stray');
    const link = page.getByRole('link', { name: 'Round 1 Step 1' });
    await link.evaluate((element) => element.scrollIntoView());
    const top = await page.evaluate('scrollY');
    await link.click();
    await press('Show all 25');
    await sees('case 24');
    // The unfolded rounds load by themselves, and one comes after the place has been found.
    await page.route('**/rounds/1', (route) => sees('the last stray').then(() => route.continue()));
    await page.goBack();
    await sees('case 24');
    await expect.poll(() => page.evaluate('scrollY'), PATIENT).toBe(top);
    expect(await page.evaluate('document.activeElement.textContent')).toBe('Round 1 Step 1');
  });

  test('a server that hangs or is restarted is told of, and the page recovers with its text', async () => {
    const fixture = new Fixture();
    const run = await sketchRun(fixture);
    const { web, page, sees } = await open(fixture, {}, spawnWeb);
    const isLive = () => page.getByText('No longer live').waitFor({ state: 'hidden' });
    await page.getByLabel('Message').fill('Half a thought');
    process.kill(web.pid, 'SIGSTOP');
    await sees('No longer live').finally(() => process.kill(web.pid, 'SIGCONT'));
    await isLive();

    await web.close();
    await run.rounds({});
    const again = await startWeb(fixture);
    onTestFinished(again.close);
    await sees('The workbench was restarted');
    // What another tab does with the new address.
    await page.evaluate((token) => localStorage.setItem('lh-token', token), again.token);
    await isLive();
    await sees('Step 1');
    expect(await page.getByLabel('Message').inputValue()).toBe('Half a thought');
  });

  test('rollbacks are undone one after another, and an older damaged run is set aside with the latest left alone', async () => {
    const older = await RecordedRun.open();
    await older.round('pass', { old: 'old' });
    await older.complete();
    const { fixture, project } = older;
    const run = await RecordedRun.open(fixture);
    appendFileSync(project.store.journal(older.id), 'nonsense\n');
    for (const name of ['a', 'b']) await run.round('pass', { [name]: name });
    await run.endTurn();
    for (const n of [1, 0]) await applyRollback(run.project, await planRollback(run.project, n));
    const { page, sees, press } = await open(fixture);
    await press('Roll back…');
    await page.getByLabel('Go to').selectOption('undo');
    await sees('Brings back round 1');
    await press('Restore files');
    await press('Undo the one before…');
    await sees('Brings back round 2');
    await press('Restore files');
    await press('Close');
    expect([fixture.exists('a'), fixture.exists('b')]).toEqual([true, true]);

    await page.getByRole('link', { name: /damaged/ }).click();
    await sees(`abandon --run ${older.id}`);
    await press('Abandon…');
    await press('Abandon');
    await sees('Round 1');
    expect(run.state.status).toBe('open');
  });
});
