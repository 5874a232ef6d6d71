// Runs the guides' commands in order, from the packed tarball, on the real Codex with a scripted model.
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { blocksIn, commandsIn, showing, unwrapped } from '../support/manual.ts';
import { installTarball, packedTarball } from '../support/package.ts';
import { judgement, proposes } from '../support/replies.ts';
import { DEMO, SHOP } from '../support/story.ts';
import { maker, opening } from '../support/tiny.ts';

const GH = `#!/bin/sh
if [ "$2" = create ]; then cat > ../body.md; else echo 'The codes should be trimmed.'; fi
`;

test('the commands of the first three guides work, and print what those show', { timeout: 600_000 }, async () => {
  const shop = new Fixture(SHOP, 'shop');
  await installTarball(shop, await packedTarball());
  const bin = join(shop.dir, 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'gh'), GH, { mode: 0o755 });
  shop.env.PATH = [bin, dirname(shop.cli[0]), shop.env.PATH].join(delimiter);
  shop.git('init', '-q', '--bare', '../remote.git');
  shop.git('remote', 'add', 'origin', join(shop.dir, 'remote.git'));

  let runs = 0;
  async function type(command) {
    if (command === 'codex') return shop.codex(DEMO);
    if (!/lh-codex-kit run /.test(command)) return shop.exec(['sh', '-c', command]);
    const name = `part-${++runs}`;
    const model = await shop.serve({
      roots: [[proposes(opening(name, { last: true }))], maker(name), [judgement('pass')]],
    });
    return shop.exec(['sh', '-c', command]).finally(() => model.close());
  }

  for (const page of ['first-run', 'failed-rounds', 'overnight'].map((name) => `docs/${name}.md`)) {
    if (page.includes('overnight')) {
      shop.write({ 'task.md': blocksIn(page)[0].text });
      shop.git('push', '-q', 'origin', 'main');
    }
    for (const { command, shown } of commandsIn(page)) {
      const { exitCode, stdout, stderr } = await type(command);
      expect(exitCode, `${command}\n${stdout}\n${stderr}`).toBe(0);
      expect(unwrapped(String(stdout)), command).toMatch(showing(shown));
    }
  }
  expect(shop.git('log', '--format=%s', 'main..origin/coupons')).toBe('Make part-3\nMake part-2\nMake part-1');
  expect(shop.read('../body.md')).toMatch(/^## Make the files.*Add coupons to the cart/s);
});
