// Coverage from the real runners. Each source marks the lines that its tests do not run.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Bench, has, policyFile } from '../support/bench.ts';
import { hasCurrent, linkCurrent, useCurrent } from '../support/current.ts';
import { PACKAGE_ROOT } from '../support/fixture.ts';
import { PLAIN_PYTEST } from '../support/rounds/projects.ts';

/** The project gains `added` in one round. Its one earlier test keeps the check from being blind. */
async function roundWith(check, files, added, { policy = {}, prepare = (_) => {} } = {}) {
  const bench = await Bench.of({
    '.gitignore': 'node_modules\ndist\ncoverage\n.coverage\n',
    'AGENTS.md': policyFile({ checks: [check], mutants: 0, ...policy }),
    ...files,
  });
  Object.assign(process.env, PLAIN_PYTEST);
  prepare(bench);
  if (!bench.exists('node_modules')) symlinkSync(join(PACKAGE_ROOT, 'node_modules'), bench.path('node_modules'));
  await bench.checkpoint();
  const audit = await bench.round(added);
  expect(audit.reasons).toEqual([]);
  expect(audit.results[0].retried).toBeUndefined();
  return audit;
}

const marked = (file, text) =>
  text.split('\n').flatMap((row, at) => (row.includes('missed') ? { file, line: at + 1 } : []));

const FEE = `export const double = (cents: number): number => cents * 2; export const half = (cents: number) => cents / 2; // missed
interface Order {
  cents: number;
}

export function fee({ cents }: Order): number {
  if (cents < 0) throw new RangeError('né gatif'); // missed
  if (cents > 5000) {
    return 0; // missed
  }
  return double(5);
}

export function refund(order: Order): number {
  return -order.cents; // missed
}
`;
const IN_JS = FEE.replace(/: (number|Order)(?=[ ),])/g, '').replace(/interface[^}]*}/, '\n\n');
const COMMON = `${IN_JS.replaceAll('export ', '')}module.exports = { fee };\n`;
const figure = (file) => ({ statements: 8, run: 4, missed: marked(file, FEE) });

const ASSERTS = "it('charges', () => assert.equal(fee({ cents: 1 }), 10));\n";
const REQUIRING = `const assert = require('node:assert');\nconst { fee } = require('../src/fee.js');\n${ASSERTS}`;
const importing = (path) => `import assert from 'node:assert';\nimport { fee } from '${path}';\n${ASSERTS}`;
const OLD = "it('is old', () => {});\n";
const IT = "import { it } from 'node:test';\n";
const ESM = { 'package.json': '{ "type": "module" }' };
const OLDER = join(PACKAGE_ROOT, '.ci/older/node_modules');

describe('Node', () => {
  test.each([
    'mocha',
    'mocha --parallel',
    'jest',
    'jest --maxWorkers=2',
    'jest --coverage',
    'jest --coverage --coverageProvider=v8',
  ])('%s', async (check) => {
    const audit = await roundWith(
      check,
      { 'package.json': '{}', 'test/old.test.js': OLD },
      { 'src/fee.js': COMMON, 'test/fee.test.js': REQUIRING },
    );
    expect(audit.coverage).toEqual(figure('src/fee.js'));
  });

  const inVitest = (check, path = 'src/fee.ts', options = {}) =>
    roundWith(
      check,
      { ...ESM, 'test/old.test.js': OLD },
      { [path]: path.endsWith('.ts') ? FEE : IN_JS, 'test/fee.test.js': importing(`../${path}`) },
      options,
    );

  test.each([
    ['forks', 'src/fee.ts'],
    ['threads', 'src/fee.js'],
    ['vmThreads', 'src/fee.js'],
  ])('Vitest in %s, on %s', async (pool, path) => {
    expect((await inVitest(`vitest run --globals --pool=${pool}`, path)).coverage).toEqual(figure(path));
  });

  test.skipIf(!existsSync(OLDER)).each(['vitest-0', 'vitest-2'])('%s', async (name) => {
    const audit = await inVitest(`node ${JSON.stringify(join(OLDER, name, 'vitest.mjs'))} run --globals`);
    expect(audit.coverage).toEqual(figure('src/fee.ts'));
  });

  describe.skipIf(!hasCurrent)('at their current versions', () => {
    const prepare = (bench) => {
      linkCurrent(bench);
      useCurrent(bench, ['vitest', 'jest']);
    };

    test.each(['', ' --coverage --coverage.thresholds.statements=50'])('Vitest%s', async (flags) => {
      const audit = await roundWith(
        `vitest run --globals${flags}`,
        { ...ESM, 'test/old.test.js': OLD },
        { 'src/fee.ts': FEE, 'test/fee.test.js': importing('../src/fee.ts') },
        { prepare },
      );
      expect([audit.results[0].outcome, audit.coverage]).toEqual(['pass', figure('src/fee.ts')]);
    });

    test('Jest', async () => {
      const audit = await roundWith(
        'jest',
        { 'package.json': '{}', 'test/old.test.js': OLD },
        { 'src/fee.js': COMMON, 'test/fee.test.js': REQUIRING },
        { prepare },
      );
      expect(audit.coverage).toEqual(figure('src/fee.js'));
    });

    test("Node's own stripping of types", async () => {
      const audit = await roundWith(
        'node --test',
        { ...ESM, 'test/old.test.js': IT + OLD },
        { 'src/fee.ts': FEE, 'test/fee.test.js': IT + importing('../src/fee.ts') },
        { prepare },
      );
      expect(audit.coverage).toEqual(figure('src/fee.ts'));
    });
  });

  const inNodeTest = (check, added, options?) =>
    roundWith(check, { ...ESM, 'test/old.test.js': IT + OLD }, added, options);

  test.each([
    ['node --test', 'as it is', IN_JS],
    ['node --test', 'with a BOM and CRLF', `\uFEFF${IN_JS.replaceAll('\n', '\r\n')}`],
    ['node --test --experimental-test-coverage', 'as it is', IN_JS],
  ])('%s, on a file %s', async (check, _, text) => {
    const audit = await inNodeTest(check, { 'src/fee.js': text, 'test/fee.test.js': IT + importing('../src/fee.js') });
    expect(audit.coverage).toEqual(figure('src/fee.js'));
  });

  test('tsx', async () => {
    const audit = await inNodeTest('node --import tsx --test test/*.js', {
      'src/fee.ts': FEE,
      'test/fee.test.js': IT + importing('../src/fee.ts'),
    });
    expect(audit.coverage).toEqual(figure('src/fee.ts'));
  });

  const built = (flags) => `(test ! -d src || esbuild src/fee.ts --format=esm --outdir=dist ${flags}) && node --test`;
  const ON_BUILD = { 'src/fee.ts': FEE, 'test/fee.test.js': IT + importing('../dist/fee.js') };

  test.each(['--sourcemap', '--sourcemap=inline --minify'])('a build with %s', async (flags) => {
    const { coverage } = await inNodeTest(built(flags), ON_BUILD);
    expect(coverage.missed).toEqual(marked('src/fee.ts', FEE));
  });

  test('a build with no source map gives no figure, and says so', async () => {
    const audit = await inNodeTest(built(''), ON_BUILD);
    expect([audit.coverage, audit.untested]).toEqual([undefined, undefined]);
    expect(audit.facts).toContain('no coverage could be had of src/fee.ts');
  });

  const starting = (script, body) => ({
    'src/fee.js': `${IN_JS}${script}`,
    'test/fee.test.js': `${IT}import assert from 'node:assert';\nimport { execFileSync, spawn } from 'node:child_process';\nimport { once } from 'node:events';\nit('charges', async () => {\n${body}\n});\n`,
  });
  const PRINTS = 'process.stdout.write(String(fee({ cents: 1 })));\n';
  const printed = (options) =>
    `assert.equal(String(execFileSync(process.execPath, ['src/fee.js'], ${options})), '10');`;

  test('a child process', async () => {
    const { coverage } = await inNodeTest('node --test', starting(PRINTS, printed('{}')));
    expect(coverage.missed).toEqual(marked('src/fee.js', FEE));
  });

  test('a server that its test kills, which still dies of the signal', async () => {
    const server =
      "import { createServer } from 'node:http';\nconst server = createServer((_, answer) => answer.end(String(fee({ cents: 1 }))));\nserver.listen(0, '127.0.0.1', () => console.log(server.address().port));\n";
    const body = `const child = spawn(process.execPath, ['src/fee.js']);
      const [port] = await once(child.stdout, 'data');
      assert.equal(await (await fetch('http://127.0.0.1:' + String(port).trim())).text(), '10');
      child.kill();
      assert.deepEqual(await once(child, 'exit'), [null, 'SIGTERM']);`;
    const { coverage } = await inNodeTest('node --test', starting(server, body));
    expect(coverage.missed).toEqual(marked('src/fee.js', FEE));
  });

  test('a child that has none of the environment is not said to go untested', async () => {
    const audit = await inNodeTest('node --test', starting(PRINTS, printed('{ env: {} }')), { policy: { mutants: 1 } });
    expect([audit.coverage, audit.flags]).toEqual([undefined, []]);
    expect(audit.mutants).toEqual({ caught: 1, missed: [] });
  });

  test('a test that fails only while it is measured fails no round', async () => {
    const bench = await Bench.of({
      ...ESM,
      'AGENTS.md': policyFile({ checks: ['node --test'] }),
      'test/old.test.js': `${IT}it('is shy', () => { if (process.env.LH_COVERAGE) throw new Error(); });\n`,
    });
    const audit = await (await bench.checkpoint()).round({ 'src/fee.js': IN_JS });
    expect([audit.reasons, audit.coverage]).toEqual([[], undefined]);
  });
});

const PYTHON = `"""Fees."""
import threading
from typing import List

RATE: int = 5


def fee(cents):
    """In cents."""
    if cents < 0:
        raise ValueError("negative")  # missed
    found: List[int] = []
    worker = threading.Thread(
        target=charge,
        args=(found,),
    )
    worker.start()
    worker.join()
    return found[0]


def charge(found):
    found.append(RATE * 2)


def refund(cents):
    return -cents  # missed


if __name__ == "__main__":
    print(fee(1))
`;

describe.skipIf(!has('python3'))('Python', () => {
  const CASE = 'import subprocess, sys, unittest\n\n\nclass Fees(unittest.TestCase):\n    def test_';
  const inPython = (check, body) =>
    roundWith(
      check,
      { 'test_old.py': `${CASE}old(self):\n        pass\n` },
      { 'fee.py': PYTHON, 'test_fee.py': `${CASE}fee(self):\n        ${body}\n` },
    );
  const IN_PROCESS = 'self.assertEqual(__import__("fee").fee(1), 10)';
  const IN_CHILD = 'self.assertEqual(subprocess.check_output([sys.executable, "fee.py"]).strip(), b"10")';
  const missed = marked('fee.py', PYTHON);
  const RECENT = join(PACKAGE_ROOT, '.ci/tools/tox/bin/python');

  for (const [name, check, isMissing] of [
    ['unittest', 'python3 -m unittest', false],
    ['pytest', 'PYTHONPATH=. pytest -q', !has('pytest')],
    ['a Python that has sys.monitoring', `${JSON.stringify(RECENT)} -m unittest`, !existsSync(RECENT)],
  ]) {
    test.skipIf(isMissing)(`${name}, with threads and child processes`, async () => {
      const main = { file: 'fee.py', line: 31 };
      expect((await inPython(check, IN_PROCESS)).coverage).toEqual({
        statements: 12,
        run: 9,
        missed: [...missed, main],
      });
      expect((await inPython(check, IN_CHILD)).coverage).toEqual({ statements: 12, run: 10, missed });
    });
  }

  test.skipIf(!has('python3-coverage'))('under coverage.py, whose own figure stays whole', async () => {
    const audit = await inPython(
      'python3-coverage run -m unittest && { test ! -f fee.py || python3-coverage report --include=fee.py --fail-under=80; }',
      IN_PROCESS,
    );
    expect([audit.results[0].outcome, audit.coverage.run]).toEqual(['pass', 9]);
  });
});

test.skipIf(!has('go'))("Go, by another package's tests", async () => {
  const source =
    'package fee\n\nfunc Of(cents int) int {\n\tif cents < 0 {\n\t\treturn 0 // missed\n\t} else if cents > 5000 {\n\t\tcents = 0 // missed\n\t}\n\treturn 10\n}\n';
  const testing = (name, imports, body) =>
    `package shop\n\nimport (\n\t"testing"\n${imports})\n\nfunc Test${name}(t *testing.T) {\n${body}}\n`;
  const audit = await roundWith(
    'go test -vet=off ./...',
    { 'go.mod': 'module example.test/shop\n\ngo 1.19\n', 'old_test.go': testing('Old', '', '') },
    {
      'fee/fee.go': source,
      'fee_test.go': testing('Fee', '\t"example.test/shop/fee"\n', '\tif fee.Of(1) != 10 {\n\t\tt.Fail()\n\t}\n'),
    },
  );
  expect(audit.coverage).toEqual({ statements: 5, run: 3, missed: marked('fee/fee.go', source) });
});

for (const [runner, check, it] of [
  ['bun', 'bun test', "import { it } from 'bun:test';\n"],
  ['deno', 'deno test --no-check', 'const it = Deno.test;\n'],
]) {
  test.skipIf(!has(runner))(`${runner}, by lines`, async () => {
    const added = {
      'src/fee.ts': FEE,
      'src/other.ts': 'export const other = () => 1;\n',
      'fee.test.js': it + importing('./src/fee.ts'),
    };
    const { coverage } = await roundWith(check, { 'old.test.js': it + OLD }, added);
    const lines = coverage.missed.map(({ file, line }) => `${file}:${line}`);
    expect(lines).toEqual(expect.arrayContaining(['src/fee.ts:9', 'src/other.ts:1']));
    expect(lines.filter((line) => /:(8|11)$/.test(line))).toEqual([]);
  });
}

describe('any other toolchain', () => {
  const LCOV = 'TN:\nSF:lib/fee.lua\nDA:2,3\nDA:3,0\nend_of_record\n';
  const COBERTURA =
    '<?xml version="1.0"?>\n<coverage><sources><source>a</source><source>lib</source></sources><packages><package><classes><class filename="fee.lua"><lines><line number="2" hits="3"/><line number="3" hits="0"/></lines></class></classes></package></packages></coverage>';
  const TAP = 'printf "1..1\\nok 1 - charges\\n"';

  test.each([
    ['lcov as $LH_REPORT', 'cp told "$LH_REPORT"', LCOV, undefined],
    [
      'lcov beside the results',
      `mkdir "$LH_REPORT"; cp told "$LH_REPORT/lcov.info"; ${TAP} > "$LH_REPORT/a.tap"`,
      LCOV,
      1,
    ],
    [
      'Cobertura beside the results',
      `mkdir "$LH_REPORT"; cp told "$LH_REPORT/coverage.xml"; ${TAP} > "$LH_REPORT/a.tap"`,
      COBERTURA,
      1,
    ],
  ])('%s', async (_, script, told, passed) => {
    const audit = await roundWith(
      'sh suite.sh',
      { 'suite.sh': script, told },
      { 'lib/fee.lua': 'function fee(cents)\n  if cents < 0 then\n    return 0\n  end\nend\n' },
    );
    expect(audit.results[0].tests?.passed).toBe(passed);
    expect(audit.coverage).toEqual({ statements: 2, run: 1, missed: [{ file: 'lib/fee.lua', line: 3 }] });
  });
});
