// `init` leaves a project's checks as green as it found them.
import { join } from 'node:path';
import { format } from 'prettier';
import { expect, test } from 'vitest';
import { findProject } from '../../src/project/project.ts';
import { readNext, withNextHidden, writeStateFiles } from '../../src/project/state-folder.ts';
import { applyChanges } from '../../src/setup/changes.ts';
import { HOSTS } from '../../src/setup/hosts.ts';
import { planInstall } from '../../src/setup/install.ts';
import { planUninstall } from '../../src/setup/removal.ts';
import { type Files, Fixture, PACKAGE_ROOT } from '../support/fixture.ts';

const CONTRACT = "accept:\n- run: 'true'\nscope: [a,b]";

async function installed(files: Files) {
  const shop = new Fixture(files);
  const plan = async () =>
    planInstall(await findProject(shop.repo), join(PACKAGE_ROOT, 'dist'), {
      hosts: HOSTS,
      consents: { loopback: true, sandbox: true },
      roles: { executor: {}, reviewer: { effort: 'high' }, retry: {} },
      detect: () => [{ name: 'test', run: `echo 'a: "b"'` }],
    });
  applyChanges(await plan());
  return { shop, plan };
}

test.each([{}, { useTabs: true, printWidth: 200 }, { tabWidth: 4, singleQuote: true, proseWrap: 'always' as const }])(
  'Prettier with %j passes after `init`, and during a run',
  async (options) => {
    const json = (value: object, filepath: string) => format(JSON.stringify(value), { ...options, filepath });
    const { shop } = await installed({
      '.prettierrc': await json(options, '.prettierrc'),
      'package.json': await json({ name: 'shop' }, 'package.json'),
    });
    writeStateFiles(shop.repo, { 'verified.md': '* a  *b*\n', 'next.yaml': CONTRACT });
    expect(await shop.exec(['prettier', '--check', '.'])).toMatchObject({ stderr: '', exitCode: 0 });
  },
);

test("Biome with its defaults passes after `init`, and with a manager's contract waiting", async () => {
  const { shop } = await installed({ 'biome.json': '{\n\t"root": true\n}\n' });
  shop.write({ '.lh-state/next.yaml': CONTRACT });
  const check = async () => [await shop.exec(['biome', 'check', '.']), readNext(shop.repo)];
  expect(await withNextHidden(shop.repo, check)).toMatchObject([{ exitCode: 0 }, CONTRACT]);
  expect(shop.read('.lh-state/next.yaml')).toBe(CONTRACT);
});

test("a formatter's rewrite in another style leaves an installation current, and one that `uninstall` knows", async () => {
  const { shop, plan } = await installed({});
  await shop.exec(['prettier', '--write', '.', '--use-tabs', '--prose-wrap=always', '--print-width=40']);
  expect(shop.read('.mcp.json')).toContain('\t');
  expect(await plan()).toEqual([]);
  const { changes, saved } = await planUninstall(await findProject(shop.repo), false);
  applyChanges(changes);
  expect([shop.git('status', '--porcelain', '-uall'), saved.map(({ name }) => name)]).toEqual([
    '',
    // These hold a check that was not detected, and an effort.
    ['reviewer.toml', 'reviewer.md', 'AGENTS-section.md'],
  ]);
});
