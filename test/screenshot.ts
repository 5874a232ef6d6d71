// Makes docs/workbench.png from the main story, played on the fake host: `npm run build && npx tsx test/screenshot.ts`.
import { join } from 'node:path';
import { Fixture, PACKAGE_ROOT } from './support/fixture.ts';
import { DEMO, SHOP } from './support/story.ts';
import { launchBrowser, startWeb, visit } from './support/workbench.ts';

const shop = await new Fixture(SHOP, 'shop').init();
await shop.play(DEMO);
const browser = await launchBrowser();
const web = await startWeb(shop);
try {
  const { page } = await visit(browser, web.address, { viewport: { width: 1280, height: 960 } });
  await page.getByText('Run complete').waitFor();
  await page.screenshot({ path: join(PACKAGE_ROOT, 'docs/workbench.png') });
} finally {
  await Promise.all([browser.close(), web.close()]);
}
