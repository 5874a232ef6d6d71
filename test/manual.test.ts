// Holds the manual to the code. test/e2e/guides.test.ts runs its commands.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { generatedPages } from '../scripts/reference.ts';
import { createProgram } from '../src/cli/program.ts';
import { CONTRACT_KEYS, parseContract } from '../src/config/contract.ts';
import { readSettings, SETTINGS_KEYS } from '../src/config/lh-toml.ts';
import { POLICY_KEYS, parsePolicy } from '../src/config/policy.ts';
import { readHistory } from '../src/journal/history.ts';
import { runJson } from '../src/report/json.ts';
import { reportOf } from '../src/report/run.ts';
import { PACKAGE_ROOT } from './support/fixture.ts';
import { blocksIn, commandsIn, GUIDES, PAGES, pageText } from './support/manual.ts';
import { scratch } from './support/scratch.ts';

const firstCells = (text) =>
  [...text.matchAll(/^\| (`[^|]*`) \|/gm)].flatMap(([, cell]) => cell.match(/[^`]+(?=`(?:,|$))/g) ?? []);
const firstTable = (page) => /^\|.*?\n\n/ms.exec(pageText(`docs/reference/${page}.md`))[0];

test('the generated parts of the reference are current; `npm run docs` writes them', async () => {
  for (const [path, text] of await generatedPages()) expect(readFileSync(path, 'utf8')).toBe(text);
});

test.each([
  ['policy', POLICY_KEYS],
  ['contract', CONTRACT_KEYS],
  ['lh-toml', [...SETTINGS_KEYS.keys()]],
])('the page on the %s has a row for each key, and for no other', (page, keys) => {
  expect(
    firstCells(firstTable(page))
      .filter((key) => !key.includes('[]'))
      .sort(),
  ).toEqual([...keys].sort());
});

test("the policy's defaults are as its page gives them", () => {
  const rows = [...firstTable('policy').matchAll(/^\| `(\w+)` \| `(\w+)` \|/gm)];
  expect(rows.length).toBeGreaterThan(4);
  expect(parsePolicy(rows.map(([, key, value]) => `${key}: ${value}`).join('\n'))).toEqual(parsePolicy(''));
});

test("the example of `status --json` has a run's fields, and a round's", () => {
  const { run } = JSON.parse(blocksIn('docs/reference/json.md')[0].text);
  const real = runJson(reportOf(readHistory(join(PACKAGE_ROOT, 'test/fixtures/journal-3.jsonl'))));
  const fieldsOf = (one) => [one, one.rounds[0]].map((object) => Object.keys(object).sort());
  expect(fieldsOf(run)).toEqual(fieldsOf(real));
});

test.each(PAGES)('%s has links that lead somewhere, and examples that the kit accepts', async (page) => {
  const prose = pageText(page).replace(/^```.*?^```/gms, '');
  for (const [, path, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
    const target = path ? join(dirname(page), path) : page;
    expect.soft(existsSync(join(PACKAGE_ROOT, target)), target).toBe(true);
    if (!anchor || !existsSync(join(PACKAGE_ROOT, target))) continue;
    const slugs = pageText(target)
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    expect.soft(slugs.includes(anchor), `${target}#${anchor}`).toBe(true);
  }

  const project = scratch();
  mkdirSync(join(project, '.codex'));
  for (const { lang, text } of blocksIn(page)) {
    const keys = lang?.startsWith('yaml') && !text.includes('# refused') ? Object.keys(parse(text)) : [];
    const given = () => parse(text, { schema: 'failsafe' });
    if (keys.some((key) => POLICY_KEYS.includes(key))) parsePolicy(text);
    if (keys.some((key) => CONTRACT_KEYS.includes(key)))
      parseContract(stringify({ ...(!keys.includes('investigate') && { step: 'Work', accept: 'true' }), ...given() }));
    if (lang === 'toml' && !/mcp_servers|permissions/.test(text)) {
      writeFileSync(join(project, '.codex/lh.toml'), text);
      readSettings(project);
    }
  }

  const { commands } = await createProgram('');
  for (const { command } of commandsIn(page)) {
    const [, name, rest] = /(?:lh-codex-kit|lh\/cli) (\w+)([^|#&]*)/.exec(command) ?? [];
    const known = commands.find((each) => each.name() === name)?.options.map(({ long }) => long);
    if (name) expect.soft(known, command).toEqual(expect.arrayContaining(rest.match(/--[\w-]+/g) ?? []));
  }
});

test('each message that a guide quotes in a table is one that the kit gives', () => {
  const files = ['src', 'templates'].flatMap((folder) =>
    readdirSync(join(PACKAGE_ROOT, folder), { recursive: true }).map((name) => join(folder, name)),
  );
  const source = files
    .filter((name) => name.endsWith('.ts'))
    .map(pageText)
    .join('\n');
  const quoted = ['troubleshooting', 'failed-rounds', 'verdicts'].flatMap((page) => [
    ...pageText(`docs/${page}.md`).matchAll(/^\| `([^`]*)` \|/gm),
  ]);
  // The source fills in numbers, names and the like between such words.
  const pieces = quoted.flatMap(([, message]) =>
    message.split(/ ?\d+ ?|[;,] | (?:was|were|is) |^(?:was|is) | port$| the new code$/),
  );
  expect(pieces.length).toBeGreaterThan(25);
  expect(pieces.filter((piece) => !source.includes(piece))).toEqual([]);
});

test('the README and the guides are read in an hour, and name no command that could fetch a package', () => {
  const text = GUIDES.map(pageText).join('\n');
  expect(text.split(/\s+/).length).toBeLessThan(10_000);
  expect(PAGES.filter((page) => page !== 'CHANGELOG.md' && pageText(page).includes('npx lh-codex-kit'))).toEqual([]);
});
