// The recipes of docs/pictures.md, on the real Codex with a scripted model.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as seen from '../support/pictures.ts';
import { PRIVATE, reachScript } from '../support/reach.ts';
import { finish, judgement, review, round, say, script, write } from '../support/replies.ts';
import { scratch } from '../support/scratch.ts';
import { tiny, verdicts } from '../support/tiny.ts';

const { COLOURS, cornerOf, page, recipe, recipeCheck } = seen;
vi.setConfig({ testTimeout: seen.PATIENCE_MS });

const pathOf = (project, run, { file }) => project.path(`.git/lh/runs/${run.id}/logs/${file}`);

const SPEC = `import { expect, test } from '@playwright/test';
test('is green', async ({ page }) => {
  await page.goto('/');
  expect(await page.evaluate('document.body.style.background')).toBe('green');
});
`;

test.skipIf(!seen.HAS_BROWSER)(
  'a page is wrong in round 1 and right in round 2, and the reviewer opens its picture',
  async () => {
    const run = recipeCheck('npx');
    const files = { ...seen.PAGE_PROJECT, 'index.html': page('green'), 'shop.spec.js': SPEC };
    const project = await tiny({ review: 'final', checks: [{ name: 'page', run }] }, files);
    seen.linkPlaywright(project);
    const accept = ['grep -q Pay index.html'];
    const withButton = (colour) => [write({ 'index.html': `${page(colour)}<button>Pay</button>` }), say('Added.')];
    const look = ({ text }) => {
      const [, name, folder] = /check page: `(.*?)`, in `(.*?)`/.exec(text);
      return script(`image((await tools.view_image({ path: ${JSON.stringify(folder + name)} })).image_url);`);
    };
    const session = await seen.patientCodex(project, {
      root: [
        ...round({ goal: 'A shop', done: [...accept], step: 'Add a button', accept }),
        ...round({ step: 'Mend the colour', accept }),
        ...finish(),
        ...review(),
      ],
      children: [withButton('red'), withButton('green'), [look, judgement('pass')]],
    });
    const status = await project.status();
    expect([status.status, await verdicts(project)]).toEqual(['complete', ['fail', 'pass']]);
    expect(status.rounds[0].reasons.join()).toContain('shop.spec.js > is green');
    const name = 'shop.spec.js-is-green/screenshot.png';
    for (const { artifacts } of status.rounds) expect(artifacts).toMatchObject([{ name, from: 'page' }]);
    const corners = status.rounds.map(({ artifacts }) => cornerOf(pathOf(project, status, artifacts[0])));
    expect(corners).toEqual([COLOURS.red, COLOURS.green]);
    // The final audit took round 2's result, and with it its files.
    expect(status.finalAudit.artifacts).toEqual(status.rounds[1].artifacts);
    expect(session.children[2]).toContain('data:image/png;base64,');
    expect(project.verified()).toContain(`- Artifacts of check page: \`${name}\`, in \`logs/check-`);
    expect((await project.kit(['report'])).stdout).toContain(`Artifacts of check page: \`${name}\``);
    await project.kit(['prune', '--all', '--yes']);
    expect(existsSync(pathOf(project, status, status.rounds[1].artifacts[0]))).toBe(false);
  },
);

test.skipIf(!seen.HAS_DESKTOP)(
  "a window is wrong in round 1 and right in round 2, and the host's sockets stay out of reach",
  async () => {
    const files = { '.gitignore': '__pycache__/\n', 'test_window.py': recipe('python'), ...(await reachScript()) };
    const project = await tiny({}, { ...files, 'app.py': seen.app('white') });
    seen.useDebiansPython(project);
    const accept = [recipeCheck('xvfb-run')];
    const confined = `xvfb-run -a node reach.js | grep -Fx '${PRIVATE}'`;
    await project.codex({
      root: [
        ...round({ goal: 'A green window', done: [confined], step: 'Paint it', accept }),
        ...round({ step: 'Paint it green', accept }),
        ...finish(),
      ],
      children: ['red', 'green'].map((colour) => [write({ 'app.py': seen.app(colour) }), say('Painted.')]),
    });
    const status = await project.status();
    expect([status.status, await verdicts(project)]).toEqual(['complete', ['fail', 'pass']]);
    // The rehearsal saw a white window.
    const shown = status.rounds.map(({ artifacts }) =>
      artifacts.map((one) => [one.name, cornerOf(pathOf(project, status, one))]),
    );
    expect(shown).toEqual([[['window.png', COLOURS.red]], [['window.png', COLOURS.green]]]);
  },
);

/** Its screenshot is too large for Codex to record whole. */
const NOISE = `<canvas id=c width=800 height=500></canvas><script>
const pen = c.getContext('2d'), dots = pen.createImageData(800, 500);
dots.data.forEach((_, at) => { dots.data[at] = at % 4 === 3 ? 255 : Math.random() * 256; });
pen.putImageData(dots, 0, 0);
</script>`;

test.skipIf(!seen.HAS_BROWSER)(
  "a judge criterion is reviewed with Playwright's MCP server, and each review keeps its screenshots",
  async () => {
    const project = await tiny();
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

    const done = [{ judge: `The page at ${url} is green` }];
    const paint = (colour) => [write({ 'index.html': page(colour) }), say('Painted.')];
    const session = await seen.patientCodex(project, {
      config,
      root: [
        ...[...round({ goal: 'A green page', done, step: 'Paint it', accept: ['test -f index.html'] }), ...finish()],
        ...review(),
        ...[...round({ step: 'Paint it green', accept: ['grep -q green index.html'] }), ...finish()],
        ...review(),
      ],
      children: [
        paint('red'),
        [browse(visit(''), look), judgement('fail', 'It is red')],
        paint('green'),
        [browse(visit(''), shoot, visit('noise'), look), browse(shoot), judgement('pass')],
      ],
    });
    const status = await project.status();
    expect(status.status).toBe('complete');
    expect(session.children[1]).toContain('data:image/png;base64,');
    const kept = status.reviews.map(({ verdict, artifacts }) => [
      verdict,
      ...artifacts.map((one) => cornerOf(pathOf(project, status, one))),
    ]);
    expect(kept).toEqual([
      ['fail', COLOURS.red],
      ['pass', COLOURS.green, COLOURS.green],
    ]);
    expect(project.verified()).toMatch(
      /- Screenshots: `1-browser_take_screenshot.png`, `2-.*Left out: `3-browser_take_screenshot` \(never looked at/,
    );
    expect((await project.kit(['report'])).stdout).toContain("The reviewer's screenshots: `1-browser_take");
  },
);
