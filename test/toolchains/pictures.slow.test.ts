// Playwright, Chromium and X in the real sandbox.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxDenial } from '../../src/audit/judge/denied.ts';
import { artifactsOf } from '../../src/journal/artifacts.ts';
import { Bench, policyFile } from '../support/bench.ts';
import { HAS_DESKTOP, linkPlaywright, PAGE_PROJECT } from '../support/pictures.ts';
import { CHROMIUM } from '../support/workbench.ts';

const spec = (body) => `import { chromium, expect, test } from '@playwright/test';\n${body}\n`;
const outputOf = (bench, { log }) => readFileSync(join(bench.auditor.logs, log), 'utf8');

async function withPlaywright(body, config = '{}') {
  const files = { 'playwright.config.js': `export default ${config};\n`, 'a.spec.js': spec(body) };
  const bench = await Bench.of({ ...PAGE_PROJECT, ...files });
  linkPlaywright(bench);
  return bench.confine();
}

test("Playwright gives each test and its pictures, beside the project's own reporter", async () => {
  const bench = await withPlaywright(
    `test.describe('cart', () => {
      test('adds', async () => {
        for (const contentType of ['image/png', 'image/png', 'text/html'])
          await test.info().attach('../shot', { body: 'x', contentType });
      });
      test('ships', () => expect(495, 'shipping is not free').toBe(0));
      test('settles', () => expect(test.info().retry).toBe(1));
      test.skip('taxes', () => {});
    });`,
    "{ retries: 1, reporter: 'list', projects: [{ name: 'wide' }] }",
  );
  bench.auditor.keepsArtifacts = true;
  const result = await bench.run('npx playwright test');
  const title = 'a.spec.js > wide > cart >';
  expect(result.list).toEqual([
    ...[`failed ${title} ships`, `passed ${title} adds`, `passed ${title} settles`, `skipped ${title} taxes`],
  ]);
  expect(result.excerpt).toContain('shipping is not free');
  expect(outputOf(bench, result)).toContain('Running 4 tests');
  const folder = 'wide-a.spec.js-cart-adds';
  expect(artifactsOf([result]).map(({ name }) => name)).toEqual([`${folder}/shot-2.png`, `${folder}/shot.png`]);

  bench.write({ 'b.spec.js': "throw new Error('no luck');\n" });
  expect((await bench.run('npx playwright test')).list).toEqual([expect.stringMatching(/^broken b\.spec\.js/)]);
});

test.skipIf(!CHROMIUM)('a full Chromium is refused its socket, and the user is told both ways on', async () => {
  const bench = await withPlaywright(`test('starts', () => chromium.launch({ executablePath: '${CHROMIUM}' }));`);
  const result = await bench.run('npx playwright test');
  expect(sandboxDenial(outputOf(bench, result))?.fix).toMatch(/headless shell.*`network = true` in \.codex\/lh\.toml/);
});

test.skipIf(!HAS_DESKTOP)(
  'a bare Xvfb is refused its socket, and xvfb-run keeps its screen and exit code',
  async () => {
    const bench = (await Bench.of({})).confine();
    const bare = await bench.run('Xvfb :77');
    expect(sandboxDenial(outputOf(bench, bare))?.fix).toMatch(/`xvfb-run`.*`network = true`/);
    const width = 'import tkinter; exit(tkinter.Tk().winfo_screenwidth())';
    expect((await bench.run(`xvfb-run -as '-screen 0 96x64x24' /usr/bin/python3 -c '${width}'`)).exitCode).toBe(96);
  },
);

test("the rehearsal and the run of the earlier tests leave nothing among a round's files", async () => {
  const leaves = (name, more = '') => `require('node:test')('runs', () => {
    require('node:fs').writeFileSync(process.env.LH_ARTIFACTS + '/${name}', '');${more}
  });\n`;
  const bench = await Bench.of({
    'AGENTS.md': policyFile({ checks: [{ name: 'test', run: 'node --test' }] }),
    'lib.js': 'module.exports = 1;\n',
    'test/a.test.js': leaves('earlier', "require('node:assert').equal(require('../lib.js'), 1);"),
  });
  await bench.checkpoint();
  const { results, reasons } = await bench.round({
    'lib.js': 'module.exports = 2;\n',
    'test/a.test.js': leaves('now', "require('node:assert').equal(require('../lib.js'), 2);"),
  });
  expect(reasons.join()).toContain('as it was it fails on the new code');
  expect(artifactsOf(results)).toMatchObject([{ name: 'now', from: 'test' }]);
  expect(readdirSync(bench.auditor.logs, { recursive: true }).filter((name) => name.endsWith('earlier'))).toEqual([]);
});
