// The workbench the morning after: what leads, what is kept, and what follows the run.
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { addLesson } from '../../src/lessons/store.ts';
import { findProject } from '../../src/project/project.ts';
import { takeLease } from '../../src/runner/control.ts';
import { Fixture } from '../support/fixture.ts';
import { kit } from '../support/in-process.ts';
import { RecordedRun } from '../support/recorded-run.ts';
import { DONE, judges, plans, run } from '../support/scripted-run.ts';
import { sketchRun } from '../support/sketched-run.ts';
import { opening, tiny } from '../support/tiny.ts';
import { CHROMIUM, launchBrowser, startWeb, visit } from '../support/workbench.ts';

const PATIENT = { timeout: 60_000 };

describe.skipIf(!CHROMIUM)('the morning after (skipped without `chromium` on PATH)', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  async function open(fixture, options = {}) {
    const web = await startWeb(fixture);
    const { page, faults } = await visit(browser, web.address, options);
    onTestFinished(async () => {
      await Promise.all([page.close(), web.close()]);
      expect(faults).toEqual([]);
    });
    const sees = (text) => page.getByText(text).first().waitFor();
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    return { web, page, sees, press };
  }

  test("a worktree's run leads, with its findings and closed items, and a dropped task is used again whole", async () => {
    const fixture = await tiny({ review: 'final' });
    const ask = { manager: [plans({ stop: 'ask', why: 'Which colour?' })] };
    await run(fixture, ['--task', 'Wait here'], ask);
    await run(fixture, ['--worktree', 'side', '--task', 'Paint it', '--done', 'test -f paint'], ask);
    await run(fixture, ['--worktree', 'night', '--task', 'Go'], {
      manager: [plans(opening('a', { plan: ['The first file'], closes: ['The first file'] })), DONE],
      executor: ['touch a'],
      reviewer: [judges('pass', 'An empty cart divides by zero')],
    });
    const { page, sees, press } = await open(fixture);
    await sees('An empty cart divides by zero');
    await sees('All is there.');
    await page.getByRole('link', { name: 'p1 The first file' }).click();
    expect(await page.locator('.criteria > [aria-current]').textContent()).toContain('closed by round 1');

    await page.evaluate("location.hash = '#/in/side/latest'");
    await press('Drop this task');
    await page.getByRole('textbox', { name: 'Task' }).waitFor();
    expect(new URL(page.url()).hash).toBe('#/new');
    await page.getByRole('link', { name: /Paint it/ }).click();
    await page.getByRole('link', { name: 'Use as a new task' }).click();
    expect([await page.getByLabel('Must pass').inputValue(), await page.locator('#worktree').inputValue()]).toEqual([
      'test -f paint',
      'side',
    ]);
    await sees('This worktree is there already');
    await page.locator('#worktree').fill('');
    await press('Start');
    await sees('Drop the task that is waiting?');
    await page.getByRole('link', { name: 'Go to it' }).click();
    await sees('Which colour?');
  });

  test('a note that the end of the run overtakes stays a draft, and an open view follows the files', async () => {
    const recorded = await RecordedRun.open();
    const { fixture } = recorded;
    await recorded.start();
    const { page, sees, press } = await open(fixture);
    const lease = await takeLease(recorded.project);
    await page.getByRole('link', { name: 'Round 1' }).click();
    await sees('No file has changed');
    fixture.write({ 'later.txt': 'x\n' });
    await sees('later.txt');
    await page.goBack();
    await page.getByLabel('Note', { exact: true }).fill('Half a');
    const saved = await recorded.save('round-1');
    await recorded.record({ type: 'ended', n: 1, verdict: 'interrupted', reasons: [], saved, strike: false });
    await recorded.round('pass', { a: 'a' });
    await recorded.complete();
    lease.release();
    await sees('Your note is kept as a draft');
    expect(await page.getByRole('button', { name: 'Follow up', exact: true }).count()).toBe(0);
    await press('Use it to follow up');
    expect(await page.getByLabel('Follow-up').inputValue()).toBe('Half a');

    await page.getByRole('link', { name: 'Lessons' }).click();
    await sees('There are none yet');
    await addLesson(await findProject(fixture.repo), 'Use Result<T> here.');
    await sees('Use Result<T> here.');
  });

  test('on a phone the place outlasts a change of tab and a reload, and rolled-back rounds leave the chart', async () => {
    const fixture = new Fixture();
    const sketch = await sketchRun(fixture);
    const left = { 'page.png': Buffer.from('x') };
    await sketch.rounds(
      ...Array.from({ length: 12 }, (_, at) => ({ files: { a: `${at}` }, tests: { passed: 5 }, left })),
    );
    await kit(fixture, ['rollback', '10', '--yes']);
    await sketch.rounds({ files: { a: 'anew' }, tests: { passed: 5 }, left });
    const { web, page, sees } = await open(fixture, { viewport: { width: 375, height: 667 } });
    await sees('Left out: 2 rounds that you rolled back');
    expect(await page.locator('.bars > a').count()).toBe(11);
    expect((await web.get(`runs/${sketch.id}/rounds/13`)).audit.galleries[0].files[0].before.round).toBe(10);

    const tabsTop = () => page.locator('.tabs').evaluate((tabs) => Math.round(tabs.getBoundingClientRect().top));
    await page.locator('.tabs').evaluate((tabs) => scrollBy(0, tabs.getBoundingClientRect().top - 40));
    for (const name of ['Usage', 'All changes', 'Timeline']) {
      await page.getByRole('link', { name, exact: true }).click();
      await page.locator('.tabs [aria-current]', { hasText: name }).waitFor();
      await expect.poll(tabsTop, PATIENT).toBe(40);
    }
    await page.evaluate('scrollTo(0, 1500)');
    await page.reload();
    await expect.poll(() => page.evaluate('scrollY'), PATIENT).toBe(1500);
  });
});
