// The recipes of docs/reference/pictures.md for a page, on the real Codex with a scripted model.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as seen from '../support/pictures.ts';
import { finish, judgement, review, round, say, script, write } from '../support/replies.ts';
import { scratch } from '../support/scratch.ts';
import { tiny, verdicts } from '../support/tiny.ts';

const { COLOURS, cornerOf, page, pathOf, recipe, recipeCheck } = seen;
vi.setConfig({ testTimeout: seen.PATIENCE_MS });

const SPEC = `import { expect, test } from '@playwright/test';
test('is green', async ({ page }) => {
  await page.goto('/');
  expect(await page.evaluate('document.body.style.background')).toBe('green');
});
`;

/** Its screenshot is too large for Codex to record whole. */
const NOISE = `<canvas id=c width=800 height=500></canvas><script>
const pen = c.getContext('2d'), dots = pen.createImageData(800, 500);
dots.data.forEach((_, at) => { dots.data[at] = at % 4 === 3 ? 255 : Math.random() * 256; });
pen.putImageData(dots, 0, 0);
</script>`;

test.skipIf(!seen.HAS_BROWSER)(
  "a page is wrong in round 1 and right in round 2, and the reviewer opens its picture and uses Playwright's MCP server",
  async () => {
    const files = { ...seen.PAGE_PROJECT, 'index.html': page('green'), 'shop.spec.js': SPEC };
    const project = await tiny({ checks: [{ name: 'page', run: recipeCheck('npx') }] }, files);
    seen.linkPlaywright(project);
    const server = createServer(({ url }, response) =>
      response.setHeader('content-type', 'text/html').end(project.read('index.html') + (url === '/noise' ? NOISE : '')),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}/`;

    // Playwright itself turns off Chromium's background networking.
    const config = parse(recipe('toml').replace('/tmp/playwright-mcp', join(scratch(), 'output')));
    // Chromium's own sandbox does not start for root, nor in most containers.
    config.mcp_servers.playwright.args.push('--no-sandbox');
    config.mcp_servers.playwright.startup_timeout_sec = 120;
    const browse = (...steps) => script(`// @exec: {"yield_time_ms": 300000}\n${steps.join(';\n')}`);
    const visit = (path) => `await tools.mcp__playwright__browser_navigate({ url: '${url}${path}' })`;
    const shoot = 'await tools.mcp__playwright__browser_take_screenshot({})';
    const look = `image((${shoot}).content.find(({ type }) => type === 'image'))`;
    const open = ({ text }) => {
      const [, name, folder] = /check page: `(.*?)`, in `(.*?)`/.exec(text);
      return script(`image((await tools.view_image({ path: ${JSON.stringify(folder + name)} })).image_url);`);
    };

    const accept = ['grep -q Pay index.html'];
    const withButton = (colour) => [write({ 'index.html': `${page(colour)}<button>Pay</button>` }), say('Added.')];
    const { requests } = await seen.patientCodex(project, {
      config,
      root: [
        ...round({ goal: 'A shop', done: [{ judge: `The page at ${url} is green` }], step: 'Add a button', accept }),
        ...round({ step: 'Fix the colour', accept }),
        ...finish(),
        ...review(),
      ],
      children: [
        withButton('red'),
        withButton('green'),
        [open, browse(visit(''), shoot, visit('noise'), look), browse(shoot), judgement('pass')],
      ],
    });
    const status = await project.status();
    const cornersOf = ({ artifacts }) => artifacts.map((one) => cornerOf(pathOf(project, status, one)));
    expect([status.status, await verdicts(project)]).toEqual(['complete', ['fail', 'pass']]);
    expect(status.rounds[0].reasons.join()).toContain('shop.spec.js > is green');
    const name = 'shop.spec.js-is-green/screenshot.png';
    for (const { artifacts } of status.rounds) expect(artifacts).toMatchObject([{ name, from: 'page' }]);
    expect(status.rounds.map(cornersOf)).toEqual([[COLOURS.red], [COLOURS.green]]);

    const reviewers = requests.filter(({ role, index }) => role === 'child' && index === 2);
    const shown = reviewers.map(({ text }) => text.split('data:image/png;base64,').length - 1);
    expect(shown).toEqual([0, 1, 2, 2]);
    expect(status.reviews.map(cornersOf)).toEqual([[COLOURS.green, COLOURS.green]]);
    expect(project.verified()).toMatch(
      /- Screenshots: `1-browser_take_screenshot.png`, `2-.*Left out: `3-browser_take_screenshot` \(never looked at/,
    );
  },
);
