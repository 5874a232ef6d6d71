// The readers of `go test -json` and `cargo test`, on output in the shape that those print.
import { describe, expect, test } from 'vitest';
import { goTest } from '../../src/toolchains/go/probe/go-test.ts';
import type { ReportingRun } from '../../src/toolchains/probes/stand-in.ts';
import { cargoTest } from '../../src/toolchains/rust/probe/cargo-test.ts';

function read(plan: ReportingRun | undefined, lines: string[], exitCode: number) {
  const heard = { tests: [] as string[], messages: [] as string[], printed: '', whole: false };
  const reader = plan?.reader?.(
    {
      add(file, name, status, message) {
        heard.tests.push(`${status} ${file} ${name}`.trim());
        if (message) heard.messages.push(message);
      },
      end: () => Object.assign(heard, { whole: true }),
    },
    (text) => Object.assign(heard, { printed: heard.printed + text }),
  );
  for (const line of lines) reader?.line(line);
  reader?.close(exitCode);
  return heard;
}

describe('go test', () => {
  const event = (Action: string, Test?: string, Output?: string) =>
    JSON.stringify({ Action, Package: 'shop', Test, Output });
  const go = (lines: string[], ...flags: string[]) => read(goTest(['test', ...flags]), lines, 1);

  test('only a run of tests is changed, and its cache is bypassed', () => {
    expect(goTest(['-C', 'api', 'test', './...'])?.args).toEqual(['-C', 'api', 'test', '-json', '-count=1', './...']);
    for (const args of [['vet'], ['test', '-list=.'], ['test', '-bench', '.']]) expect(goTest(args)).toBeUndefined();
  });

  test('a failure has its own words, and its package is not also broken', () => {
    const heard = go([
      ...[event('run', 'TestAdd'), event('run', 'TestTax'), event('run', 'TestLater')],
      event('output', 'TestAdd', 'adding\n'),
      event('output', 'TestTax', 'tax_test.go:9: got 4\n'),
      ...[event('pass', 'TestAdd'), event('fail', 'TestTax'), event('skip', 'TestLater'), event('fail')],
    ]);
    expect(heard).toEqual({
      tests: ['passed shop TestAdd', 'failed shop TestTax', 'skipped shop TestLater'],
      messages: ['tax_test.go:9: got 4\n'],
      printed: 'adding\ntax_test.go:9: got 4\n',
      whole: true,
    });
  });

  test('a command that asks for JSON still gets it', () => {
    const line = event('output', undefined, 'ok\n');
    expect(go([line], '-json').printed).toBe(`${line}\n`);
  });

  test.each([
    ['as text', ['./a.go:3:2: undefined: tax', 'FAIL\tshop [build failed]']],
    ['as events', [event('build-output', undefined, './a.go:3:2: undefined: tax\n'), event('fail')]],
  ])('a package that does not build, told %s, is broken', (_, lines) => {
    expect(go(lines)).toMatchObject({ tests: ['broken shop'], messages: ['./a.go:3:2: undefined: tax\n'] });
  });

  test('a test that never ends fails with its package, and cuts off the report of one that passes', () => {
    expect(go([event('run', 'TestAdd'), event('fail')])).toMatchObject({ tests: ['failed shop TestAdd'], whole: true });
    expect(go([event('run', 'TestAdd'), event('pass')])).toMatchObject({ tests: [], whole: false });
    expect(go([event('run', 'TestAdd')]).whole).toBe(false);
  });
});

describe('cargo test', () => {
  const cargo = (text: string, exitCode = 101) => read(cargoTest(['test']), text.split('\n'), exitCode);
  const LIBRARY = '     Running unittests src/lib.rs (target/debug/deps/shop-1a2b)\n\nrunning 3 tests';

  test('every target runs and names its tests, whatever the flags', () => {
    const args = cargoTest(['+stable', 't', '-q', '--no-fail-fast', '--', '--quiet', 'tax'])?.args;
    expect(args).toEqual(['+stable', 't', '--no-fail-fast', '--', 'tax']);
    for (const other of [['build'], ['test', '--no-run'], []]) expect(cargoTest(other)).toBeUndefined();
  });

  test("a failure's captured output is its message, and is not read as results", () => {
    const heard = cargo(`${LIBRARY}
test adds ... ok
test later ... ignored, slow
test refuses - should panic ... FAILED
failures:
---- refuses stdout ----
test forged ... ok
failures:
    refuses
test result: FAILED. 1 passed; 1 failed; 1 ignored
   Doc-tests shop
running 1 test
test src/lib.rs - total (line 12) ... ok
test result: ok. 1 passed`);
    expect(heard).toMatchObject({
      tests: [
        'passed src/lib.rs adds',
        'skipped src/lib.rs later',
        'failed src/lib.rs refuses',
        'passed doctests src/lib.rs - total',
      ],
      messages: ['test forged ... ok\n'],
      whole: true,
    });
  });

  test('where uncaptured output hides the results, the summary gives them', () => {
    const text = `${LIBRARY}\ntest adds ... 4\nok\ntest taxes ... 5\nFAILED\nfailures:\n    taxes\ntest result: FAILED.`;
    expect(cargo(text).tests).toEqual(['passed src/lib.rs adds', 'failed src/lib.rs taxes']);
  });

  test.each([
    '',
    '   Doc-tests shop',
    'its own words     Running tests/more.rs (target/debug/deps/more-3c4d)',
    '     Running `target/debug/deps/more-3c4d`',
  ])('a test that ends the process cuts off the report, where its line goes on with "%s"', (rest) => {
    const next = rest && '\n\nrunning 0 tests\n\ntest result: ok. 0 passed';
    const heard = cargo(`${LIBRARY}\ntest adds ... ok\ntest exits ... ${rest}${next}`, 0);
    expect(heard).toMatchObject({ tests: ['passed src/lib.rs adds'], whole: false });
  });

  test('a crate that does not build is broken, with the error and without the progress', () => {
    const heard = cargo('   Compiling shop v0.1.0\nerror[E0425]: cannot find `tax`\n --> src/lib.rs:2:5');
    expect(heard).toMatchObject({
      tests: ['broken'],
      messages: ['error[E0425]: cannot find `tax`\n --> src/lib.rs:2:5\n'],
    });
  });
});
