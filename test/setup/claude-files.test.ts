import fc from 'fast-check';
import { format } from 'prettier';
import { describe, expect, test } from 'vitest';
import { confiningSettings } from '../../src/hosts/claude/confinement.ts';
import { CLAUDE_SETTINGS } from '../../src/hosts/claude/entries.ts';
import { managedFolder, ruleLayers } from '../../src/hosts/claude/settings.ts';
import {
  entriesOf,
  isCurrent,
  parseJson,
  withJsonEntries,
  withoutJsonEntries,
} from '../../src/setup/claude/json-entries.ts';
import { SERVERS, SETTINGS } from '../../src/setup/claude/json-files.ts';
import { CLAUDE_ROLE_TEXT, settingsOf, withRole } from '../../src/setup/claude/role-file.ts';
import { digestOf } from '../../src/setup/stamp.ts';

const LOCAL = {
  name: 'local',
  wanted: entriesOf(confiningSettings({ root: '/a', commonDir: '/a/.git' }, [])),
  ownPaths: () => [],
};
const FILES = [SETTINGS, SERVERS, LOCAL];

const some = (keys) => fc.record(keys, { requiredKeys: [], noNullPrototype: true });
const few = (item) => fc.array(item, { maxLength: 2 });
const words = fc.oneof(fc.constantFrom('}', '"]\\', '$&', '\u2028', 'é😀'), fc.string());
const group = some({ matcher: words, hooks: few(some({ type: fc.constant('command'), command: words })) });
const settings = some({
  hooks: some({ Stop: few(group), Notification: few(group), PreToolUse: few(group) }),
  other: fc.jsonValue({ maxDepth: 2 }),
  env: some({ CLAUDE_CODE_FORK_SUBAGENT: fc.constantFrom('0', '1', 0), A: words }),
  enabledMcpjsonServers: few(words),
  mcpServers: some({ theirs: some({ command: words }) }),
  sandbox: some({ enabled: fc.boolean(), allowUnsandboxedCommands: fc.boolean(), network: some({}) }),
  permissions: some({ deny: few(fc.constantFrom('Edit(/.git)', 'Read(.env)')), allow: few(words) }),
});
const saved = fc
  .record({
    json: settings,
    indent: fc.constantFrom('', '  ', '    ', '\t'),
    empty: fc.constantFrom('', ' ', '\n'),
    bom: fc.constantFrom('', '\ufeff'),
    newline: fc.constantFrom('\n', '\r\n'),
    end: fc.constantFrom('', '\n', ' \n\n'),
  })
  .map(({ json, indent, empty, bom, newline, end }) => {
    const text = JSON.stringify(json, null, indent).replace(/([[{])([\]}],?)$/gm, `$1${empty}$2`);
    return (bom + text + end).replaceAll('\n', newline);
  });
const RUNS = { seed: 15, numRuns: 60 };

describe.each(FILES)('$name', (file) => {
  test('comes back byte for byte, however it was saved', () => {
    const texts = fc.oneof({ weight: 12, arbitrary: saved }, fc.constantFrom(undefined, '', '\ufeff', '\r\n', '{}'));
    fc.assert(
      fc.property(texts, (text) => {
        const added = withJsonEntries(file, text);
        expect(isCurrent(file, parseJson(added.text, file.name))).toBe(true);
        if (text?.includes('\r\n')) expect(added.text).not.toMatch(/[^\r]\n/);
        expect(withJsonEntries(file, added.text, added.note)).toEqual(added);
        expect(withoutJsonEntries(file, added.text, JSON.parse(JSON.stringify(added.note)))).toBe(text);
      }),
      RUNS,
    );
  });

  test('keeps what the user adds in between, before and after the entries', () => {
    const edit = (text) => text.replace('{', '{"first": 1,').replace(/\s*\}\s*$/, ', "last": [] $&');
    fc.assert(
      fc.property(saved, (text) => {
        fc.pre(text.includes('"'));
        const added = withJsonEntries(file, text);
        expect(withoutJsonEntries(file, edit(added.text), added.note)).toBe(edit(text));
      }),
      RUNS,
    );
  });

  test('passes Prettier if it did before', async () => {
    for (const text of [undefined, '{\n  "env": {},\n  "permissions": {\n    "deny": []\n  }\n}\n']) {
      const added = withJsonEntries(file, text).text;
      expect(await format(added, { parser: 'json' })).toBe(added);
    }
  });
});

test.each([SETTINGS, SERVERS])(
  'with no note, as in a fresh clone, $name comes back unless it had empty parts',
  (file) => {
    const full = saved.filter((text) => !/[[{]\s*[\]}]|FORK/.test(text));
    fc.assert(
      fc.property(fc.option(full, { nil: undefined }), (text) => {
        expect(withoutJsonEntries(file, withJsonEntries(file, text).text)).toBe(text);
      }),
      RUNS,
    );
  },
);

test("an edited entry is renewed, and the user's hook in the kit's group and their later choice stay", () => {
  const mine = { type: 'command', command: 'echo mine' };
  const { text, note } = withJsonEntries(SETTINGS, undefined);
  const json = JSON.parse(text);
  json.hooks.Stop[0].hooks[0].timeout = 5;
  json.hooks.Stop[0].hooks.push(mine);
  const renewed = withJsonEntries(SETTINGS, JSON.stringify(json), note);
  expect(JSON.parse(renewed.text).hooks.Stop).toEqual([{ hooks: [mine] }, ...CLAUDE_SETTINGS.hooks.Stop]);
  const chosen = renewed.text.replace(/(FORK_SUBAGENT": ?)"0"/, '$1"1"');
  expect(JSON.parse(withoutJsonEntries(SETTINGS, chosen, renewed.note))).toEqual({
    hooks: { Stop: [{ hooks: [mine] }] },
    env: { CLAUDE_CODE_FORK_SUBAGENT: '1' },
  });
});

test("sandbox settings that no note names are the user's own", () => {
  const { text } = withJsonEntries(LOCAL, undefined);
  expect(withoutJsonEntries(LOCAL, text)).toBe(text);
});

test("only an administrator can set the project's deny rules aside", () => {
  const only = { allowManagedPermissionRulesOnly: true };
  const layer = (base, settings) => ({ file: '', base, settings });
  const [strict, lax] = [only, {}].map((settings) => layer(managedFolder(process.platform), settings));
  expect(ruleLayers([strict, layer('/a', {})])).toEqual([strict]);
  expect(ruleLayers([lax, layer('/a', only)])).toHaveLength(2);
});

test.each([
  ['\ufeff{\r\n"a": 1,\r\n}', 'is not valid JSON, at line 3'],
  ['// mine\n{}', 'is not valid JSON'],
  ['[]', 'must hold one JSON object'],
  ['{"hooks": []}', '"hooks" must be an object'],
  ['{"env": null}', '"env" must be an object'],
  ['{"hooks": {"Stop": {}}}', '"hooks.Stop" must be a list'],
  ['{"hooks": {"Stop": []}, "hooks": {}}', '"hooks" is there twice'],
])('%j is refused with its cause', (text, cause) => {
  expect(() => withJsonEntries(SETTINGS, text)).toThrow(cause);
});

test('a repeated key stops an uninstall, which would bring the hidden value to life', () => {
  const { text, note } = withJsonEntries(SETTINGS, undefined);
  const doubled = text.replace('{', '{"hooks": {"Stop": []},');
  expect(() => withoutJsonEntries(SETTINGS, doubled, note)).toThrow('"hooks" is there twice');
});

describe('a role', () => {
  const older = (body) =>
    `\ufeff---\r\n# lh-codex-kit role ${digestOf('Old.AgentWork.')}\r\nname: lh_executor\r\ndescription: >-\r\n  Old.\r\n` +
    `color: red # mine\r\ndisallowedTools: Agent\r\nmodel: haiku\r\n---\r\n${body}\r\n`;

  test("gets this version's words, and keeps the user's keys and line endings", () => {
    const upgraded = withRole('executor', older('Work.'), {});
    expect(upgraded.replaceAll('\r\n', '\n')).toContain(`-->\n\n${CLAUDE_ROLE_TEXT.executor.instructions}\n`);
    expect(upgraded).toMatch(/^\ufeff---\r\n.*color: red # mine\r\ndisallowedTools: Agent,.*model: haiku\r\n/s);
    expect(upgraded).not.toMatch(/[^\r]\n|Old\./);
    expect(withRole('executor', upgraded, {})).toBe(upgraded);
  });

  test('keeps words that the user has changed, and still takes a setting', () => {
    expect(withRole('executor', older('Mine.'), {})).toBe(older('Mine.'));
    expect(withRole('executor', older('Mine.'), { model: 'default', effort: 'high' })).toBe(
      older('Mine.').replace('model: haiku', 'effort: high'),
    );
  });

  test('passes Prettier, and is refused once Claude Code would not know it', async () => {
    const text = withRole('executor', undefined, { model: 'opus[1m]' });
    expect(settingsOf('executor', text)).toEqual({ model: 'opus[1m]' });
    expect(await format(text, { parser: 'markdown' })).toBe(text);
    for (const broken of ['Just words', text.replace('name: lh_', 'name: my_'), text.replace('name:', 'a: [\nname:')]) {
      expect(() => withRole('executor', broken, {})).toThrow('`name: lh_executor`');
    }
  });
});
