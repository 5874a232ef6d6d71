// What is told from the text of a command or a test, with nothing run.
import { describe, expect, test } from 'vitest';
import { follow } from '../../../src/audit/judge/follow.ts';
import { editsInlineTests, withEarlierTests } from '../../../src/audit/judge/inline.ts';
import { isTestFile } from '../../../src/audit/judge/test-files.ts';
import { runsNoTests } from '../../../src/audit/test-commands.ts';

test.each([
  ['npx eslint . && npm run -s typecheck', true],
  ["! grep -q 'a|b' test/x.js 2>&1", true],
  ['cargo clippy; go vet ./...', true],
  ['npm run lint && ./run-tests.sh', false],
  ['make test', false],
  ['node build/check.js', false],
  ['pnpm run lint:check && yarn check:types && npx nx run-many -t lint', true],
  ['npx eslint test && golangci-lint run && ./scripts/lint.sh && cargo fmt --check', true],
  ['test "$(cat a)" = 1', true],
  ['python3 tests/test_lint.py', false],
  ['python3 tests/lint.py', false],
  ['uv run format_money.py', false],
  ['./check_linter.sh', false],
  ['npm run test:eslint-plugin', false],
  ['make lint-and-test', false],
  ['npx turbo run lint test', false],
  ['diff <(node cli.js) expected.txt', false],
  ['test "$(node cli.js)" = 1', false],
  ['find cases -name "*.sh" -exec sh {} +', false],
])('%s is known to run no tests: %s', (run, expected) => {
  expect(runsNoTests(run)).toBe(expected);
});

test('tests and their support are told from source and settings', () => {
  const tests = [
    'a.test.ts',
    'pkg/a_test.go',
    'test_a.py',
    'conftest.py',
    'test.js',
    'src/tests.rs',
    'a/testdata/in.json',
    'a.snap',
  ];
  const others = [
    'src/latest.js',
    'contest.py',
    'tsconfig.test.json',
    '.github/workflows/test.yml',
    'test/README.md',
    'specs/plan.md',
  ];
  expect([...tests, ...others].filter(isTestFile)).toEqual(tests);
});

describe("Rust's inline tests", () => {
  const source = (code, expected) =>
    `fn f<'a>(_: &'a str) -> u8 { ${code} }\n#[cfg(test)]\nmod tests {\n  // }\n  #[test] fn t() { let _ = ('}', r#"}"}"#); assert_eq!(f("\\"}"), ${expected}); }\n}\nfn after() { ${code}; }\n`;

  test('are put back whole, whatever braces their literals and comments hold', () => {
    expect(withEarlierTests('src/lib.rs', source(1, 1), source(2, 2))).toBe(source(2, 1));
  });

  test('count as edited only when they are', () => {
    expect(
      [source(2, 1), source(1, 2), ''].map((after) => editsInlineTests('src/lib.rs', source(1, 1), after)),
    ).toEqual([false, true, true]);
  });
});

test('following a rename changes names and imports, and never an expected value', () => {
  const names = { gone: new Set(['sum']), fresh: new Set(['tax', 'total']) };
  const earlier = "import { sum } from './a.js';\nequal(sum([1]), 1);\nequal(sum.name, 'sum');\n";
  const later =
    "import { tax } from './b.js';\nimport { total } from './c.js';\nequal(total([1]), 1);\nequal(total.name, 'total');\n";
  expect(follow('a.test.js', earlier, later, names)).toBe(later.replace("'total'", "'sum'"));
});
