// A project for the tests of `init --host claude`, whose commands run in the test's own process.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { claudeEnv } from './claude.ts';
import { Fixture } from './fixture.ts';
import { inProcess } from './in-process.ts';
import { SHOP } from './story.ts';

export function project(files = {}) {
  const shop = inProcess(new Fixture({ ...SHOP, ...files }));
  Object.assign(shop.env, claudeEnv({ url: 'http://127.0.0.1:9' }));
  return shop;
}

export const trustFolder = (shop) =>
  writeFileSync(
    join(shop.home, '.claude.json'),
    JSON.stringify({ projects: { [shop.repo]: { hasTrustDialogAccepted: true } } }),
  );
