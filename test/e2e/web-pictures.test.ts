import { readFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { sketchRun } from '../support/sketched-run.ts';
import { CHROMIUM, launchBrowser, startWeb, visit } from '../support/workbench.ts';

const SCRIPT = '<svg xmlns="http://www.w3.org/2000/svg"><script>localStorage.setItem("ran", "yes")</script></svg>';

/** A GIF of one dot on a canvas of this width, by which the page's pictures can be told apart. */
function picture(width) {
  const screen = [width, 0, 1, 0, 0x80, 0, 0, ...[0, 0, 0, 255, 255, 255]];
  const dot = [0x2c, 0, 0, 0, 0, 1, 0, 1, 0, 0, 2, 2, 0x44, 1, 0];
  return Buffer.concat([Buffer.from('GIF89a'), Buffer.from([...screen, ...dot, 0x3b])]);
}

async function served() {
  const fixture = new Fixture({ 'a.txt': 'a\n' });
  const run = await sketchRun(fixture);
  const scripts = { 'logo.svg': Buffer.from(SCRIPT), 'forged.png': Buffer.from(SCRIPT) };
  await run.rounds({ left: { 'cart/a #1.gif': picture(10) }, failure: 'it is red' }, {});
  await run.rounds({ left: { 'cart/a #1.gif': picture(30), 'new.GIF': picture(40), ...scripts } });
  const artifacts = run.keepFiles({ 'seen.gif': picture(50) });
  const subject = { scope: 'final', tree: '' };
  await run.record(
    { type: 'review-asked', subject },
    { type: 'review-started', agent: 'reviewer', transcript: null, subject },
    { type: 'reviewed', review: { ...subject, verdict: 'pass', findings: [], artifacts } },
  );
  const web = await startWeb(fixture);
  onTestFinished(async () => void (await web.close()));
  return { run, web };
}

test('only a file on the record is served, and never as anything that a browser would draw', async () => {
  const { run, web } = await served();
  const ask = (file, call) => web.call(`/api/runs/${run.id}/artifact?file=${encodeURIComponent(file)}`, call);
  expect(await ask('files-3/logo.svg')).toMatchObject({
    text: SCRIPT,
    headers: {
      'content-type': 'application/octet-stream',
      'content-disposition': 'attachment',
      'x-content-type-options': 'nosniff',
    },
  });
  expect((await ask('files-3/logo.svg', { headers: { authorization: null } })).status).toBe(401);
  for (const file of ['', 'check-1.log', '../journal.jsonl', 'files-3/../check-1.log'])
    expect((await ask(file)).status, file).toBe(404);
  rmSync(run.store.logs(run.id), { recursive: true });
  expect((await ask('files-3/logo.svg')).status).toBe(410);
});

test.skipIf(!CHROMIUM)("a picture stands beside the last round's that had it, and a review has its own", async () => {
  const { web } = await served();
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, faults } = await visit(browser, web.address, { viewport: { width: 360, height: 740 } });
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
  expect([await page.evaluate('localStorage.getItem("ran")'), faults]).toEqual([null, []]);
});
