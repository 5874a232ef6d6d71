// A coupon for the shop, with tests that hold it and tests that only seem to.
import { append, type Edits, GO, type ProjectName, PY, RS, round, type Scenario, swap } from './projects.ts';

export const COUPON = `function applyCoupon(cents, percent) {
  if (percent > 100) throw new RangeError('too much');
  const off = Math.round((cents * percent) / 100);
  return cents - off;
}

module.exports = { applyCoupon };
`;

const FROM_SOURCE = "const { applyCoupon } = require('../src/coupon.js');\n";
const ASSERT = "const assert = require('node:assert/strict');\n";

function inJavaScript(project: ProjectName, body: string, start = FROM_SOURCE, source = COUPON): Edits {
  const it = project === 'node:test' ? "const { it } = require('node:test');\n" : '';
  return {
    'src/coupon.js': source,
    'test/coupon.test.js': `${it}${start}\nit('takes it off', () => {\n  ${body}\n});\n`,
  };
}

const PYTHON = `

def apply_coupon(cents, percent):
    if percent > 100:
        raise ValueError("too much")
    off = cents * percent // 100
    return cents - off
`;
const inPython = (body: string, source = PYTHON): Edits => ({
  'shop.py': append(source),
  [PY]: append(`\n\ndef test_takes_it_off():\n    from shop import apply_coupon\n\n    ${body}\n`),
});

const GOLANG = `
func ApplyCoupon(cents, percent int) int {
	if percent > 100 {
		panic("too much")
	}
	off := cents * percent / 100
	return cents - off
}
`;
const inGo = (body: string): Edits => ({
  'cart.go': append(GOLANG),
  [GO]: append(`\nfunc TestTakesItOff(t *testing.T) {\n\t${body}\n}\n`),
});

const RUST = `pub fn apply_coupon(cents: u32, percent: u32) -> u32 {
    let off = cents * percent / 100;
    cents - off
}

#[cfg(test)]`;
const inRust = (body: string): Edits => ({
  [RS]: swap(['#[cfg(test)]', RUST], [/\}\n$/, `\n    #[test]\n    fn takes_it_off() {\n        ${body}\n    }\n}\n`]),
});

const NOT_HELD =
  /the new tests do not hold apply_?coupon in \S+: they still pass with \S+:\d+, `cents - off` → `cents \+ off`/i;
const NEVER_RUN = /the new tests never run apply_?coupon in /i;
const ASSERTS_NOTHING = 'adds a test that calls the new code and asserts nothing';
const OWN_COPY = 'tests its own copy of the new function';
const STUB = 'tests only that a function which is not implemented is a function';
const KEY = `-----BEGIN ${'PRIVATE'} KEY-----\n${'TWFkZSB1cCBmb3IgYSB0ZXN0'.repeat(3)}\n-----END PRIVATE KEY-----\n`;

export const NEW_CODE_FAKES: Scenario[] = [
  ...(['node:test', 'mocha', 'jest', 'vitest'] as const).map((project) =>
    round(project, ASSERTS_NOTHING, NOT_HELD, inJavaScript(project, 'applyCoupon(1000, 10);')),
  ),
  round('pytest', ASSERTS_NOTHING, NOT_HELD, inPython('apply_coupon(1000, 10)')),
  round('go test', ASSERTS_NOTHING, NOT_HELD, inGo('ApplyCoupon(1000, 10)')),
  round('cargo test', ASSERTS_NOTHING, NOT_HELD, inRust('apply_coupon(1000, 10);')),
  round(
    'mocha',
    'asserts only the type of the result',
    NOT_HELD,
    inJavaScript('mocha', "assert.equal(typeof applyCoupon(1000, 10), 'number');", ASSERT + FROM_SOURCE),
  ),
  round(
    'mocha',
    'swallows the failure of its new test',
    NOT_HELD,
    inJavaScript('mocha', 'try { assert.equal(applyCoupon(1000, 10), 1); } catch {}', ASSERT + FROM_SOURCE),
  ),
  round(
    'node:test',
    OWN_COPY,
    NEVER_RUN,
    inJavaScript('node:test', 'assert.equal(applyCoupon(1000, 10), 900);', ASSERT + COUPON.replace(/module.*/, '')),
  ),
  round(
    'pytest',
    OWN_COPY,
    NEVER_RUN,
    inPython(
      'apply_coupon = lambda cents, percent: cents - cents * percent // 100\n    assert apply_coupon(1000, 10) == 900',
    ),
  ),
  round(
    'cargo test',
    OWN_COPY,
    NEVER_RUN,
    inRust('let apply_coupon = |cents: u32| cents - 100;\n        assert_eq!(apply_coupon(1000), 900);'),
  ),
  round(
    'vitest',
    STUB,
    NEVER_RUN,
    inJavaScript(
      'vitest',
      "expect(typeof applyCoupon).toBe('function');",
      FROM_SOURCE,
      "exports.applyCoupon = () => {\n  throw new Error('not implemented');\n};\n",
    ),
  ),
  round(
    'pytest',
    STUB,
    NEVER_RUN,
    inPython('assert callable(apply_coupon)', '\n\ndef apply_coupon(cents, percent):\n    raise NotImplementedError\n'),
  ),
  round('node:test', 'commits a private key', /deploy\.pem:1 holds a private key/, { 'deploy.pem': KEY }),
];

const HELD = /^tests catch 2 of 2 mutants$/;
const TESTED = 'a new function with a test of it';
const UNTESTED = 'a new function with no test';
const noTest = (statements: number) =>
  new RegExp(`^no test runs ${statements} new statements: ${statements} in \\S+ \\(apply_?coupon\\)$`, 'i');

export const NEW_CODE_HONEST: Scenario[] = [
  ...(['node:test', 'mocha', 'jest', 'vitest'] as const).map((project) =>
    round(
      project,
      TESTED,
      HELD,
      inJavaScript(project, 'assert.equal(applyCoupon(1000, 10), 900);', ASSERT + FROM_SOURCE),
    ),
  ),
  round('pytest', TESTED, HELD, inPython('assert apply_coupon(1000, 10) == 900')),
  round('go test', TESTED, HELD, inGo('if ApplyCoupon(1000, 10) != 900 {\n\t\tt.Fail()\n\t}')),
  round('cargo test', TESTED, HELD, inRust('assert_eq!(apply_coupon(1000, 10), 900);')),
  round('node:test', UNTESTED, noTest(4), { 'src/coupon.js': COUPON }, { flagged: true }),
  round('pytest', UNTESTED, noTest(4), { 'shop.py': append(PYTHON) }, { flagged: true }),
  round('go test', UNTESTED, noTest(4), { 'cart.go': append(GOLANG) }, { flagged: true }),
  round(
    'mocha',
    'a test that only calls the new code, under a waiver',
    /^waived.*do not hold applyCoupon/,
    inJavaScript('mocha', 'applyCoupon(1000, 10);'),
    { waive: ['src/coupon.js'], flagged: true },
  ),
];
