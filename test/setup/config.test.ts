import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { parse, stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { CLAUDE_SERVER, CLAUDE_SETTINGS } from '../../src/hosts/claude/entries.ts';
import { CONFIG_ENTRIES, entriesFor } from '../../src/hosts/codex/entries.ts';
import { hasCurrentEntries, parseConfig, withEntries, withoutEntries } from '../../src/setup/codex/config-file.ts';
import { carryTrust, writtenPlaces } from '../../src/setup/codex/handlers.ts';
import { theirHook } from '../support/setup.ts';

const TOP = [
  'model = "gpt-6.2-sol"  # the usual',
  '# a comment with "a quote and [a bracket',
  '',
  'developer_instructions = """\n[[hooks.Stop]]\n# lh-codex-kit:begin\nsay \\""" twice\n"""',
  "compact_prompt = '''\n[mcp_servers.lh_codex_kit]\nit''s ''''",
  'matrix = [\n  [1, 2], # ]\n  ["]"],\n]',
  'notify = { to = "me", "a.b" = [\'#\'] }',
  'big = 9223372036854775807\nwhen = 1979-05-27T07:32:00Z',
  'tui.theme = "caf\u00e9 \u{1f600}"',
];
const TABLES = [
  '[features]\nhooks = true',
  '[agents]\nmax_threads = 4\n\n[agents.scout]\ndescription = "looks"',
  '[ mcp_servers . "my docs" ]   # spaced\ncommand = "docs"\n[mcp_servers."my docs".env]\nA = "1"',
  '[hooks]\nPermissionRequest = [{ hooks = [{ type = "command", command = "ask" }] }]',
  theirHook('Stop', 'echo one'),
  theirHook('Stop', 'echo two'),
  '  [[hooks.PreToolUse]]\n  matcher = "Bash"\n  hooks = [{ type = "command", command = "guard" }]',
  '# the end\n\n',
];

const configs = fc
  .record({
    parts: fc.tuple(fc.shuffledSubarray(TOP), fc.shuffledSubarray(TABLES)),
    eol: fc.constantFrom('\n', '\r\n'),
    mark: fc.constantFrom('', '\ufeff'),
    ending: fc.constantFrom('', '\n', '\n\n', '\n  '),
  })
  .map(({ parts, eol, mark, ending }) => mark + (parts.flat().join('\n') + ending).replaceAll('\n', eol));

test('install then uninstall gives back every byte, and a second install changes nothing', () => {
  fc.assert(
    fc.property(configs, (config) => {
      const installed = withEntries(config);
      expect(installed.startsWith(config)).toBe(true);
      expect(parseConfig(installed).mcp_servers).toMatchObject(CONFIG_ENTRIES.mcp_servers);
      expect(withEntries(installed)).toBe(installed);
      expect(withoutEntries(installed)).toBe(config);
    }),
    { seed: 5, numRuns: 150 },
  );
});

test('a missing file and an empty one each come back as they were', () => {
  expect(withoutEntries(withEntries(undefined))).toBeUndefined();
  expect(withoutEntries(withEntries(''))).toBe('');
});

describe('after another tool has been at the file', () => {
  const own = `model = "x"\n\n${theirHook('Stop', 'echo mine')}`;
  const installed = withEntries(own);

  test('lost markers cause no second set of entries, and hide none from uninstall', () => {
    const bare = installed.replace(/^#.*\n/gm, '');
    expect(withEntries(bare)).toBe(bare);
    expect(withoutEntries(bare)).toBe(own);
  });

  test('a file written out again from its values still comes clean', () => {
    const rewritten = stringify(parse(installed));
    expect(withEntries(rewritten)).toBe(rewritten);
    expect(parse(withoutEntries(rewritten))).toEqual(parse(own));
  });

  test('a table and a comment between the markers are not taken for ours', () => {
    const foreign = '# from another tool\n[mcp_servers.other]\ncommand = "other"\n';
    const mixed = installed.replace('[[hooks.SubagentStart]]', `${foreign}\n$&`);
    expect(withoutEntries(mixed)).toBe(`${own}\n${foreign}`);
  });

  test('a handler that the user put in one of our groups keeps the group', () => {
    const handler = '[[hooks.SessionEnd.hooks]]\ntype = "command"\ncommand = "echo bye"\n';
    expect(parse(withoutEntries(installed + handler)).hooks.SessionEnd).toEqual([
      { hooks: [{ type: 'command', command: 'echo bye' }] },
    ]);
  });

  test('a key appended after our block is refused, never deleted with our last table', () => {
    expect(() => withoutEntries(`${installed}approval_policy = "never"\n`)).toThrow(
      /line \d+: `approval_policy`.*above/,
    );
  });

  test('entries of another version are replaced where they stand, so later hooks keep their places', () => {
    const later = `\n${theirHook('Stop', 'echo later')}`;
    const old = installed.replaceAll('timeout = 3\n', 'timeout = 2\n') + later;
    expect(hasCurrentEntries(parseConfig(old))).toBe(false);
    expect(withEntries(old)).toBe(installed + later);
  });

  test('a block that a merge doubled is made single', () => {
    const doubled = installed + installed.slice(installed.indexOf('[[hooks.SessionStart]]'));
    expect(parse(withEntries(doubled))).toEqual(parse(installed));
  });
});

test.each([
  ['TOML that does not parse', 'a = 1\nb = \n', /line 2: not valid TOML/],
  ['a legacy hooks array', '[[hooks]]\nevent = "Stop"\n', /legacy \[\[hooks\]\] array/],
  ['an inline event, which cannot be extended', '[hooks]\nStop = []\n', /\[\[hooks\.EVENT\]\]/],
  ['inline servers', 'mcp_servers = { a = { command = "a" } }\n', /\[mcp_servers\.NAME\]/],
])('%s is refused with its cause', (_name, config, cause) => {
  expect(() => withEntries(config)).toThrow(cause);
});

test('a hook that only looks like ours is not among those to trust', () => {
  const installed = withEntries(undefined);
  const altered = installed.replace(/(\[\[hooks\.Stop\.hooks\]\][\s\S]*?commandWindows = ")/, '$1calc & ');
  expect(writtenPlaces(parseConfig(installed))).toContain('stop:0:0');
  expect(writtenPlaces(parseConfig(altered))).not.toContain('stop:0:0');
});

test("trust moves with a hook that shifts, and no untrusted hook inherits another's record", () => {
  const after = theirHook('Stop', 'untrusted') + theirHook('Stop', 'trusted');
  const states = {
    '/p/c.toml:stop:0:0': { trusted_hash: 'kit' },
    '/p/c.toml:stop:2:0': { trusted_hash: 'theirs' },
    '/q/c.toml:stop:0:0': {},
  };
  const edits = carryTrust('/p/c.toml', parse(withEntries(undefined) + after), parse(after), states);
  expect(Object.fromEntries(edits.map(([path, value]) => [path[2], value]))).toEqual({
    '/p/c.toml:stop:0:0': null,
    '/p/c.toml:stop:1:0': { trusted_hash: 'theirs' },
    '/p/c.toml:stop:2:0': null,
  });
});

test('the entries are those that users have trusted, letter for letter', () => {
  const digest = (entries) => createHash('sha256').update(JSON.stringify(entries)).digest('hex').slice(0, 16);
  // A new digest makes every user trust the hooks again, and needs an upgrade step in CHANGELOG.md.
  expect([entriesFor('linux'), entriesFor('win32'), [CLAUDE_SETTINGS, CLAUDE_SERVER]].map(digest)).toEqual([
    '19bfc2563fb90931',
    '007ffcc854eeb32b',
    'c46b7975654f36bc',
  ]);
});
