import { chmodSync, symlinkSync } from 'node:fs';
import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findRepository } from '../../src/git/repository.ts';
import { Diffs } from '../../src/web/server/diffs.ts';
import { parsePatch, readable } from '../../src/web/server/patch.ts';
import { Fixture } from '../support/fixture.ts';

const NO_FIGURES = { held: null };
const SIGNS = { added: '+', deleted: '-', same: ' ', hunk: '', remark: '\\' };
const rows = (lines) =>
  lines.filter(({ kind }) => kind !== 'hunk').map(({ kind, parts }) => SIGNS[kind] + parts.join('|'));

async function diffOf(before, change) {
  const fixture = new Fixture(before);
  change(fixture);
  fixture.commit();
  const span = ['HEAD~', 'HEAD'].map((commit) => fixture.git('rev-parse', `${commit}^{tree}`));
  const diffs = new Diffs(await findRepository(fixture.repo));
  const files = await diffs.files(span, 0, NO_FIGURES);
  const place = (path) => files.items.findIndex((file) => file.path === path);
  return {
    files,
    more: (offset) => diffs.files(span, offset, NO_FIGURES),
    file: (path) => files.items[place(path)],
    lines: (path, offset = 0) => diffs.lines(span, place(path), offset, NO_FIGURES),
  };
}

// Windows has no such names, and no executable bit.
test.skipIf(process.platform === 'win32')(
  'every kind of change is listed, and shows its own lines and no others',
  async () => {
    const poem = 'one\ntwo\nthree\nfour\nfive\nsix\n';
    const before = {
      'old name': poem,
      thing: 'a file\n',
      link: 'was text\n',
      tool: 'x\n',
      '*': 'star\n',
      '--stat': '1\n',
    };
    const diff = await diffOf(before, (fixture) => {
      fixture.write({ 'old name': null, 'new\tname': `${poem}seven\n`, thing: null, link: null });
      fixture.write({ 'thing/inside': 'inner\n', '*': 'STAR', '--stat': '2\n', 'a.png': new Uint8Array([0, 1]) });
      symlinkSync('tool', fixture.path('link'));
      chmodSync(fixture.path('tool'), 0o755);
    });
    expect(diff.file('new\tname')).toMatchObject({
      from: 'old name',
      status: 'renamed',
      lines: { added: 1, deleted: 0 },
    });
    expect(diff.file('a.png')).toMatchObject({ status: 'added', lines: null, modes: null });
    expect(diff.file('tool').modes).toEqual(['100644', '100755']);
    const shown = async (path) => rows((await diff.lines(path)).items);
    expect(await shown('new\tname')).toEqual([' four', ' five', ' six', '+seven']);
    expect(await shown('thing')).toEqual(['-a file']);
    expect(await shown('link')).toEqual(['-was text', '+tool', '\\No newline at end of file']);
    expect(await shown('*')).toEqual(['-star', '+STAR', '\\No newline at end of file']);
    expect(await shown('--stat')).toEqual(['-1', '+2']);
    expect(await shown('a.png')).toEqual([]);
  },
);

test('a huge diff comes a page at a time, and one past the limit is refused', async () => {
  const many = Object.fromEntries(Array.from({ length: 110 }, (_, at) => [`many/${at}`, `${at}\n`]));
  const long = Array.from({ length: 1200 }, (_, at) => `line ${at + 1}\n`).join('');
  const diff = await diffOf({}, (fixture) =>
    fixture.write({ ...many, long, broad: 'x'.repeat(1e6), giant: '\n'.repeat(500_001) }),
  );
  expect([diff.files.items.length, (await diff.more(100)).items.length, diff.files.total]).toEqual([100, 13, 113]);
  const page = await diff.lines('long', 500);
  expect([page.items.length, page.total]).toEqual([500, 1201]);
  expect(page.items[0]).toEqual({ kind: 'added', after: 500, parts: ['line 500'] });
  expect((await diff.lines('broad')).items[1].parts[0]).toMatch(/^x{1999}…$/);
  await expect(diff.lines('giant')).rejects.toThrow(/Read them with `.* diff`/);
});

test('a line that looks like a header is still a line, with the right number and text', () => {
  const line = fc.constantFrom('', 'a b c', 'a x c', '-- a/f', '++ b/f', '@@ -1 +1 @@', 'diff --git a b', 'index 1..2');
  const file = fc.array(line, { maxLength: 25 });
  const text = (lines) => lines.map((one) => `${one}\n`).join('');
  const property = fc.property(file, file, (old, now) => {
    const patch = `diff --git a/f b/f\nindex 1..2\n${createTwoFilesPatch('a/f', 'b/f', text(old), text(now))}`;
    const lines = readable(parsePatch(patch, '1..2'));
    for (const { before, after, parts } of lines) {
      if (before) expect(parts.join('')).toBe(old[before - 1]);
      if (after) expect(parts.join('')).toBe(now[after - 1]);
    }
    const amount = (kind) => lines.filter((one) => one.kind === kind).length;
    expect(amount('added') - amount('deleted')).toBe(now.length - old.length);
    expect(lines.length === 0).toBe(text(old) === text(now));
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

test('the words that differ are marked, and characters that would hide or reorder code are spelled out', () => {
  const pair = (old, now) =>
    rows(
      readable([
        { kind: 'deleted', parts: [old] },
        { kind: 'added', parts: [now] },
      ]),
    );
  expect(pair('if (cents > 5000) go()', 'if (cents > 4000) go()')).toEqual([
    '-if (cents > |5000|) go()',
    '+if (cents > |4000|) go()',
  ]);
  expect(pair('the same line', 'the same line\r')).toEqual(['-the same line', '+the same line|␍']);
  expect(pair('x', 'a\u202eb\u001b[8m')).toEqual(['-x', '+a‹U+202E›b‹U+001B›[8m']);
});
