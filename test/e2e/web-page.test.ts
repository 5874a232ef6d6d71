import { once } from 'node:events';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { sketchRun } from '../support/sketched-run.ts';
import { CHROMIUM, launchBrowser, startWeb, visit, type Web } from '../support/workbench.ts';

const markup = (place: string) => `<img src=x onerror="alert(1)"><i id="made">${place}</i>`;

const SCRIPT = '<svg xmlns="http://www.w3.org/2000/svg"><script>localStorage.setItem("ran", "yes")</script></svg>';

/** A GIF of one dot on a canvas of this width, by which the page's pictures can be told apart. */
function picture(width) {
  const screen = [width, 0, 1, 0, 0x80, 0, 0, ...[0, 0, 0, 255, 255, 255]];
  const dot = [0x2c, 0, 0, 0, 0, 1, 0, 1, 0, 0, 2, 2, 0x44, 1, 0];
  return Buffer.concat([Buffer.from('GIF89a'), Buffer.from([...screen, ...dot, 0x3b])]);
}

describe.skipIf(!CHROMIUM)('the workbench in Chromium (skipped without `chromium` on PATH)', () => {
  const fixture = new Fixture({ 'a.txt': 'a\n' });
  const runs = {};
  let browser: Browser;
  let web: Web;

  beforeAll(async () => {
    const sketch = async (name, goal, ...rounds) => {
      await Object.values(runs).at(-1)?.record({ type: 'abandoned', why: 'Superseded.' });
      runs[name] = await sketchRun(fixture, goal, markup('request'));
      await runs[name].rounds(...rounds);
    };
    await sketch('damaged', 'Damaged', {});
    await sketch('pruned', 'Pruned', { files: { 'gone.txt': 'gone\n' } });
    const gone = fixture.git('hash-object', 'gone.txt');
    fixture.write({ 'gone.txt': null });
    const many = Array.from({ length: 130 }, (_, at) =>
      at === 6 ? { failure: 'it broke', tests: { passed: 5000, failed: 1 } } : { tests: { passed: 5001 } },
    );
    await sketch('long', 'Long', ...many, { files: { 'big.txt': 'line\n'.repeat(1100) } });
    const scripts = { 'logo.svg': Buffer.from(SCRIPT), 'forged.png': Buffer.from(SCRIPT) };
    await sketch(
      'pictures',
      'Pictures',
      { left: { 'cart/a #1.gif': picture(10) }, failure: 'it is red' },
      {},
      {
        left: { 'cart/a #1.gif': picture(30), 'new.GIF': picture(40), ...scripts },
      },
    );
    await runs.pictures.review({ verdict: 'pass', artifacts: runs.pictures.keepFiles({ 'seen.gif': picture(50) }) });
    await sketch('hostile', markup('goal'), {
      step: `${markup('step')} ${'unbroken'.repeat(20)}`,
      files: { '<img src=x>.txt': `${markup('diff')}\n` },
      tests: { failed: 1, failing: [markup('test')] },
      flags: [markup('flag')],
      by: { agent: markup('agent'), model: markup('model') },
      ...{ failure: markup('reason'), claim: markup('claim'), log: `\u001b[31m${markup('log')}\u202e` },
    });
    await runs.hostile.record({ type: 'paused', pause: { cause: 'ask', why: markup('question') } });
    appendFileSync(runs.damaged.store.journal(runs.damaged.id), 'nonsense\n');
    rmSync(runs.pruned.store.logs(runs.pruned.id), { recursive: true });
    rmSync(fixture.path(`.git/objects/${gone.slice(0, 2)}/${gone.slice(2)}`));
    browser = await launchBrowser();
    web = await startWeb(fixture);
  });
  afterAll(() => Promise.all([browser?.close(), web?.close()]));

  async function open(options = {}, address = web.address) {
    const { page, faults } = await visit(browser, address, options);
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    return page;
  }
  const sees = (page, text) => page.getByText(text).first().waitFor();

  test("a model's, a test's and a diff's markup stays text, and fits a phone", async () => {
    const page = await open({ viewport: { width: 360, height: 740 } });
    const intact = async (...places) => {
      for (const place of places) await sees(page.locator('main'), markup(place));
      expect(await page.locator('img, #made').count()).toBe(0);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(360);
    };
    await intact('goal', 'request', 'question', 'step', 'reason', 'test', 'flag', 'agent', 'model');
    await page.getByRole('link', { name: /^Round 1 </ }).click();
    await page.locator('summary', { hasText: 'npm test' }).click();
    await intact('step', 'reason', 'test', 'flag', 'claim', 'diff', 'agent', 'model');
    expect(await page.locator('details .output').textContent()).toBe(markup('log'));
    await page.getByRole('button', { name: 'Menu' }).click();
    await page.getByRole('link', { name: 'Ledger' }).click();
    await sees(page, 'Outputs reused');
    await intact();
  });

  test('the page is locked without the token, opens with it, and keeps it out of the address', async () => {
    const page = await open({}, web.origin);
    await sees(page, 'This page is locked');
    const referrers = [];
    page.on('request', (request) => referrers.push(request.headers().referer));
    await page.goto(web.address);
    await sees(page, markup('request'));
    expect(page.url()).toBe(`${web.origin}/#/latest`);
    await page.reload();
    await sees(page, markup('request'));
    expect(referrers.length).toBeGreaterThan(3);
    expect(referrers.filter(Boolean)).toEqual([]);
  });

  test("another site's page can neither frame the workbench nor call it, even knowing the token", async () => {
    const site = createServer((_, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end(`<iframe src="${web.address}"></iframe>`),
    );
    await once(site.listen(0, '127.0.0.1'), 'listening');
    const { page } = await visit(browser, `http://127.0.0.1:${site.address().port}/`);
    onTestFinished(() => page.close().then(() => void site.close()));
    expect(page.frames()[1].url()).toMatch(/^chrome-error:/);
    const outcome = await page.evaluate(
      ({ origin, token }) =>
        fetch(`${origin}/api/note`, {
          method: 'POST',
          headers: { authorization: `Bearer ${token}` },
          body: '{"text":"From elsewhere"}',
        }).catch((error) => error.name),
      { origin: web.origin, token: web.token },
    );
    expect(outcome).toBe('TypeError');
    expect((await web.get(`runs/${runs.hostile.id}`)).unreadNotes).toEqual([]);
  });

  test('a damaged journal and a pruned run each say so, and leave the rest of the page alone', async () => {
    const page = await open();
    await page.getByRole('link', { name: /damaged/ }).click();
    await sees(page, 'journal is damaged at line');
    await page.getByRole('link', { name: /Pruned/ }).click();
    await page.getByRole('link', { name: 'Round 1 Step 1' }).click();
    await page.locator('summary', { hasText: 'npm test' }).click();
    await sees(page, 'This log is no longer kept');
    await sees(page, 'These changes cannot be read');
    expect(await page.getByRole('region', { name: 'Contract' }).textContent()).toContain('npm test');
  });

  test('a long run and a long diff are drawn in parts, and one failure among thousands still shows', async () => {
    const page = await open();
    await page.getByRole('link', { name: /Long/ }).click();
    await sees(page, 'Step 131');
    expect(await page.locator('.timeline > li').count()).toBe(50);
    const bar = page.getByTitle('Round 7: 5,000 passing, 1 failing');
    expect((await bar.locator('.failed').boundingBox()).height).toBeGreaterThanOrEqual(4);
    await page.getByRole('button', { name: 'Show earlier' }).click();
    await sees(page, 'Step 40');
    await page.getByRole('button', { name: 'Not passed' }).click();
    await sees(page, 'it broke');
    expect(await page.locator('.timeline > li').count()).toBe(1);

    await page.getByRole('link', { name: 'All changes' }).click();
    await page.getByText('big.txt').click();
    await page.getByRole('button', { name: '601 lines left' }).click();
    await sees(page, '101 lines left');
    expect(await page.locator('.line').count()).toBe(1000);
  });

  test("a picture stands beside the last round's that had it, and a review has its own", async () => {
    const page = await open({ viewport: { width: 360, height: 740 } });
    await page.getByRole('button', { name: 'Menu' }).click();
    await page.getByRole('link', { name: /Pictures/ }).click();
    const shown = () => page.evaluate('[...document.images].map(({ alt, naturalWidth }) => [alt, naturalWidth])');
    const patiently = { timeout: 60_000 };

    await page.getByRole('button', { name: 'Show its screenshots' }).click();
    await expect.poll(shown, patiently).toEqual([['What the reviewer saw', 50]]);
    await page.getByRole('link', { name: /^Round 3 / }).click();
    await page.getByText('This file is no picture.').waitFor();
    await expect.poll(shown, patiently).toEqual([
      ['Round 1', 10],
      ['Round 3', 30],
      ['Round 3', 40],
    ]);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(360);

    const [saved] = await Promise.all([page.waitForEvent('download'), page.getByLabel('Save logo.svg').click()]);
    expect([saved.suggestedFilename(), readFileSync(await saved.path(), 'utf8')]).toEqual(['logo.svg', SCRIPT]);
    expect(await page.evaluate('localStorage.getItem("ran")')).toBeNull();
  });

  test('it works by keyboard alone, and in both themes', async () => {
    const page = await open({ colorScheme: 'dark' });
    const focused = () => page.evaluate('document.activeElement.ariaLabel ?? document.activeElement.textContent');
    const tabTo = async (words) => {
      for (let stops = 0; !(await focused()).startsWith(words); stops++) {
        expect(stops, `Tab never reaches ${words}`).toBeLessThan(40);
        await page.keyboard.press('Tab');
      }
    };
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    await sees(page, markup('request'));
    expect(await background()).toBe('rgb(20, 22, 26)');
    await tabTo('Theme');
    await page.keyboard.press('ArrowDown');
    await expect.poll(background, { timeout: 60_000 }).toBe('rgb(247, 247, 245)');

    await tabTo('Roll back');
    await page.keyboard.press('Enter');
    await sees(page.getByRole('dialog'), '<img src=x>.txt');
    await page.keyboard.press('Escape');
    expect(await focused()).toBe('Roll back…');
    await tabTo('Round 1');
    await page.keyboard.press('Enter');
    await sees(page, markup('claim'));
    await page.keyboard.press('Tab');
    expect(await focused()).toContain('←');
  });

  test('a latest run whose journal is damaged can be abandoned, which clears the way for a new task', async () => {
    const other = new Fixture();
    const { id, store } = await sketchRun(other);
    appendFileSync(store.journal(id), 'nonsense\n');
    const server = await startWeb(other);
    onTestFinished(server.close);
    const page = await open({}, server.address);
    await page.getByRole('link', { name: 'New task' }).click();
    await sees(page, 'One run at a time');
    expect(await page.getByRole('button', { name: 'Start' }).isDisabled()).toBe(true);
    await page.goBack();
    await page.getByRole('button', { name: 'Abandon…' }).click();
    await page.getByRole('button', { name: 'Abandon', exact: true }).click();
    await sees(page, 'Run abandoned');
    await page.getByRole('link', { name: 'New task' }).click();
    expect(await page.getByRole('button', { name: 'Start' }).isEnabled()).toBe(true);
  });

  test("a task that `run` refuses shows run's reason and keeps its text, and a lost server is told of", async () => {
    const bare = await startWeb(new Fixture());
    onTestFinished(bare.close);
    const page = await open({}, bare.address);
    await sees(page, 'No runs yet');
    await page.getByLabel('Task').fill('Hours of work');
    await page.keyboard.press('Control+Enter');
    expect(await page.getByRole('alert').textContent()).toContain('The kit is not installed here');
    expect(await page.getByLabel('Task').inputValue()).toBe('Hours of work');
    await bare.close();
    await sees(page, 'No longer live');
  });
});
