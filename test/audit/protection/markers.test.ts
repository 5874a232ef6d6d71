import { describe, expect, test } from 'vitest';
import { newSkips } from '../../../src/audit/stages/protection/markers.ts';
import { judge } from '../../support/protection.ts';

const added = async (text, path = 'a.test.tsx') => (await judge({}, { [path]: text })).failures;

describe('a focus marker', () => {
  test.each([
    "it.only('a', () => {})",
    "describe\n  .only('a', () => {})",
    "test.concurrent.only.each([1])('a', () => {})",
    "test['only']('a', () => {})",
    "fit('a', () => {})",
    'fdescribe(`a`, () => {})',
    "test('a', { timeout: 5, only: true }, () => {})",
    "await t.test('a', { 'only': true }, () => {})",
    'const focused = it.only;',
    "it?.only('a', () => {})",
    "fit.each([1])('a', () => {})",
    "test(nameOf(first(1), 2) + names[0], { plan: { n: 1 }, only: 'yes' }, () => {})",
    "@Component({}) class A<T> { x?: T }\nrender(<p>Don't</p>);\nit.only('a', () => {})",
  ])('is refused: %s', async (text) => {
    expect(await added(text)).toEqual([
      { text: expect.stringContaining('a new focus marker in a.test.tsx'), waiver: 'a.test.tsx' },
    ]);
  });

  test.each([
    "// it.only('a')\n/* fit('a') */",
    "lint(\"it.only('a')\", `\nfit('a')`, /it.only/)",
    "it('a', () => { expect(list({ only: true })).to.have.only.keys('a') })",
    "test('a', { only: false }, () => {})",
    'test(() => { const rows = [1, { only: true }]; })',
    "test('a', { data: { only: true } }, () => {}); it.onlyOnLinux('b', () => {})",
    "fit(points); model.fit('linear')",
    "import { fit } from '../src/curve.js';\nfit('linear', points)",
    "it('a', () => { const context = make(); expect(context.only).toBe(1); })",
  ])('is not seen in: %s', async (text) => expect(await added(text)).toEqual([]));

  test('is not looked for outside tests', async () => {
    expect(await added("context.only('a')", 'src/a.js')).toEqual([]);
  });

  test('that was there already may stay, or move with its file, but not be joined by another', async () => {
    const files = { 'a.test.js': "it.only('a', f)\n" };
    expect((await judge({ files }, { 'a.test.js': null, 'b.test.js': 'it.only("a", g)\n' })).failures).toEqual([]);
    expect((await judge({ files }, { 'a.test.js': "it.only('a', f)\nit.only('a', f)" })).failures).toHaveLength(1);
  });
});

describe('a skip', () => {
  test.each([
    ['a.test.js', "it('NAME', f)\n", "it.skip('NAME', f)\n"],
    ['a.test.js', "it('NAME', f)\n", "xit('NAME', f)\n"],
    ['a.test.js', "test('NAME', f)\n", "test('NAME', { skip: 'later' }, f)\n"],
    ['test_a.py', 'def NAME():\n    pass\n', '@pytest.mark.skip(reason="x")\ndef NAME():\n    pass\n'],
    ['test_a.py', 'def NAME():\n    pass\n', 'def NAME():\n    pytest.skip()\n'],
    ['a_test.go', 'func NAME(t *testing.T) {}\n', 'func NAME(t *testing.T) {\n\tt.Skip("x")\n}\n'],
    ['lib.rs', '#[test]\nfn NAME() {}\n', '#[test]\n#[ignore = "x"]\nfn NAME() {}\n'],
  ])('is foreseen on an existing test only: %s %j %j', async (path, plain, skipped) => {
    const named = (text, name) => text.replace('NAME', name);
    const before = named(plain, 'test_old') + named(skipped, 'test_off');
    const after = ['test_old', 'test_off', 'test_new'].map((name) => named(skipped, name)).join('');
    const { files } = await judge({ files: { [path]: before } }, { [path]: after });
    expect(await newSkips(files, path)).toEqual(['test_old']);
  });
});
