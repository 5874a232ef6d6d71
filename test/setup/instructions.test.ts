import fc from 'fast-check';
import { format } from 'prettier';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { policyOf } from '../../src/config/policy.ts';
import { findSection, MARKERS } from '../../src/config/section.ts';
import { withRole } from '../../src/setup/codex/role-file.ts';
import { newSection, protocolState, withSection } from '../../src/setup/instructions-file.ts';
import { cutBlock } from '../../src/setup/splice.ts';
import { digestOf } from '../../src/setup/stamp.ts';
import { UNCHECKED } from '../../src/setup/style.ts';
import { PROTOCOL } from '../../templates/protocol.ts';
import { ROLE_TEXT } from '../../templates/roles.ts';

const CHECKS = [{ name: 'test', run: 'npm test' }];
const install = (text, choices = {}) => withSection(text, { detect: () => CHECKS, ...choices });
const uninstall = (text) => cutBlock(text, findSection(text));
const runs = (text) => policyOf(text).checks.map(({ run }) => run);

const PIECES = [
  '# Notes',
  '',
  'Caf\u00e9, with $& and $1 in it.  ',
  '<!-- other-tool:begin -->\nTheirs.\n<!-- other-tool:end -->',
  `The kit's part starts at \`${MARKERS.begin}\`.`,
  `~~~~md\n${newSection(CHECKS)}~~~~`,
  '```sh\nmake\n```',
];

test('install then uninstall gives back every byte of an AGENTS.md, however it was saved', () => {
  const files = fc
    .tuple(
      fc.constantFrom('', '\ufeff'),
      fc.array(fc.tuple(fc.constantFrom(...PIECES), fc.constantFrom('\n', '\r\n'))),
      fc.constantFrom('', 'no newline', '```\nnever closed\n', '\r'),
    )
    .map(([mark, pieces, ending]) => mark + pieces.flat().join('') + ending);
  fc.assert(
    fc.property(fc.option(files, { nil: undefined }), (file) => {
      const installed = install(file);
      expect(runs(installed)).toEqual(['npm test']);
      expect(install(installed)).toBe(installed);
      expect(uninstall(installed)).toBe(file);
    }),
    { seed: 5, numRuns: 300 },
  );
});

test('text that was added after the section is not joined to the line before it', () => {
  expect(uninstall(`${install('Before.')}After.\n`)).toBe('Before.\nAfter.\n');
  expect(uninstall(`${install('Before.\n')}\nAfter.\n`)).toBe('Before.\n\nAfter.\n');
});

test('the section is within 3,500 bytes, with six checks and Windows line endings', () => {
  const checks = Array.from({ length: 6 }, (_, n) => ({ name: `typecheck${n}`, run: '.venv/bin/python -m pytest' }));
  expect(Buffer.byteLength(newSection(checks).replaceAll('\n', '\r\n'))).toBeLessThanOrEqual(3500);
});

describe('an upgrade', () => {
  const old = newSection([{ run: 'make mine' }], 'An older protocol.');

  test('brings the new protocol to one who never edited theirs, and keeps their policy', () => {
    expect(install(old)).toBe(newSection([{ run: 'make mine' }]));
    const rewrapped = old.replace('An older', 'An\nolder').replaceAll('\n', '\r\n');
    expect(install(rewrapped)).toBe(install(old).replaceAll('\n', '\r\n'));
  });

  test('keeps an edited protocol until it is asked to reset it', () => {
    const edited = old.replace('protocol.', 'protocol. Speak French.');
    expect(install(edited)).toBe(edited);
    expect(protocolState(edited, findSection(edited))).toBe('edited-old');
    expect(install(edited, { resetProtocol: true })).toBe(install(old));
  });

  test("closes the directives that it opens, so that the user's own text is still checked", () => {
    expect(install(old.replace(UNCHECKED.end, ''))).toBe(install(old));
  });

  test('puts back a policy that was deleted', () => {
    expect(runs(install(old.replace(/```yaml lh-policy[\s\S]*```\n/, '')))).toEqual(['npm test']);
  });
});

describe('--check', () => {
  const withPolicy = (yaml) => `${MARKERS.begin}\n${PROTOCOL}\n\`\`\`yaml lh-policy\n${yaml}\`\`\`\n${MARKERS.end}\n`;
  const checks = [{ run: 'new' }];

  test.each([
    [
      '# mine\nchecks:\n- run: |\n    old\n- older\n\n# why\nrepairs:   2\n',
      '# mine\nchecks:\n  - run: new\n\n# why\nrepairs:   2\n',
    ],
    ['repairs: 2\nchecks: [old]\n', 'repairs: 2\nchecks:\n  - run: new\n'],
    ['checks:\nrepairs: 2\n', 'checks:\n  - run: new\nrepairs: 2\n'],
    ['  repairs: 2\n', '  checks:\n    - run: new\n  repairs: 2\n'],
    ['', 'checks:\n  - run: new\n'],
  ])('replaces the checks alone in %j', (before, after) => {
    expect(install(withPolicy(before), { checks })).toBe(withPolicy(after));
    const windows = (text) => text.replaceAll('\n', '\r\n');
    expect(install(windows(withPolicy(before)), { checks })).toBe(windows(withPolicy(after)));
  });

  test.each(['! grep -q old go.mod', 'echo "a: b" # c', '[ -f x ]', 'true', 'a\nb', "sed 's/$&/`x`/'"])(
    'the command %j is read back as it was typed',
    (run) => expect(runs(install(undefined, { checks: [{ run }] }))).toEqual([run]),
  );

  test('a policy written before the kit was installed is not given a rival', () => {
    const own = '```yaml lh-policy\nchecks: [mine]\n```\n';
    expect(runs(install(own))).toEqual(['mine']);
    expect(uninstall(install(own))).toBe(own);
  });
});

test.each([
  ['a lost end marker', install('').replace(MARKERS.end, ''), /line 2: .*no end/],
  ['a lost begin marker', install('').replace(MARKERS.begin, ''), /line \d+: .*no start/],
  ['both markers lost', install('').replace(/<!--.*-->/g, ''), /not its markers/],
  ['lines that end in CR alone', install('').replaceAll('\n', '\r'), /CR alone/],
  ['two sections', install('') + install(''), /second section/],
  ['a mistyped policy key', install('').replace('review:', 'reveiw:'), /line \d+: .*Did you mean `review`/],
])('%s is refused with its cause', (_name, text, cause) => {
  expect(() => install(text)).toThrow(cause);
});

describe('a role file', () => {
  const older = (instructions) =>
    `# lh-codex-kit role ${digestOf('Old.Work.')}.\nname = "lh_executor"\ndescription = "Old."\nmodel = "mine" # cheap\n` +
    `developer_instructions = """\n${instructions}"""\n\n[features]\nmodel = "not this one"\n`;

  test("an upgrade brings new words, and keeps the user's settings and comments", () => {
    const upgraded = withRole('executor', older('Work.'), {});
    expect(parse(upgraded).developer_instructions).toBe(ROLE_TEXT.executor.instructions);
    expect(upgraded).toContain('model = "mine" # cheap\n');
    expect(withRole('executor', upgraded, {})).toBe(upgraded);
  });

  test('edited instructions stay', () => {
    expect(withRole('executor', older('Work hard.'), {})).toBe(older('Work hard.'));
  });

  test('a setting changes only its own top-level key', () => {
    expect(parse(withRole('executor', older('Mine.'), { model: 'default', effort: 'high' }))).toEqual({
      ...parse(older('Mine.')),
      model: undefined,
      model_reasoning_effort: 'high',
    });
  });
});

test.each([
  {},
  { singleQuote: true },
  { proseWrap: 'always' },
  { proseWrap: 'never' },
  { proseWrap: 'always', printWidth: 60, singleQuote: true, tabWidth: 4 },
])("the section passes a project's Prettier check with %j", async (options) => {
  const checks = [...CHECKS, { run: `echo 'a: "b"' # c` }, { run: `pytest ${'tests/a_long_name.py '.repeat(6)}-q` }];
  for (const theirs of [undefined, '# Notes\n\n- Be brief.\n']) {
    const installed = install(theirs, { checks });
    expect(await format(installed, { parser: 'markdown', ...options })).toBe(installed);
  }
});
