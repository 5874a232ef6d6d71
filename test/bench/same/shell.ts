// A check in a plain shell. Its tests come from the runner's own reports and output, and from none of the kit's code.
import { copyFileSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Fixture } from '../../support/fixture.ts';
import type { Side, Status, Test } from './compare.ts';

const TIMEOUT_MS = 600_000;

const STATUS_WORDS: [Status, RegExp][] = [
  ['passed', /^(ok|✔|pass(ed)?|xpass)$/i],
  ['failed', /^(not ok|✖|fail(ed)?)$/i],
];
const statusOf = (word: string): Status => STATUS_WORDS.find(([, words]) => words.test(word))?.[0] ?? 'skipped';

/** Jest and Vitest write the first form, and Mocha the second. */
function testsInReport({ testResults, passes, failures, pending }): Test[] {
  if (testResults) {
    return testResults
      .flatMap(({ assertionResults }) => assertionResults)
      .map(({ ancestorTitles, title, status }) => ({
        name: [...ancestorTitles.filter(Boolean), title].join(' > '),
        status: statusOf(status),
      }));
  }
  const lists = { passed: passes, failed: failures, skipped: pending };
  return Object.entries(lists).flatMap(([status, list]) => list.map(({ title }) => ({ name: title, status })));
}

/** A test's line in the output of TAP, node:test, Bun, pytest, Go and Cargo. */
const LINES = [
  /^ *(?<word>(not )?ok) \d+ - (?<name>.*?)(?<excused> # (SKIP|TODO).*)?$/,
  /^ *(?<word>[✔✖﹣]) (?<name>.*) \([\d.]+ms\)(?<excused> # .*)?$/,
  /^\((?<word>pass|fail|skip|todo)\) (?<name>.*?)( \[[\d.]+m?s\])?$/,
  /^\S+\.py::(?<name>.*?) (?<word>PASSED|FAILED|SKIPPED|XFAIL|XPASS)\b/,
  /^ *--- (?<word>PASS|FAIL|SKIP): (?<name>\S+)/,
  /^test (?<name>.*) \.\.\. (?<word>ok|FAILED|ignored)/,
];

/** After these, node:test and Bun list some tests again. */
const RECAP = /^(✖ failing tests:|\d+ tests? (failed|skipped|todo):)$[\s\S]*?(^ℹ tests |^Ran \d+ tests|$(?![\s\S]))/gm;

function testsInOutput(output: string): Test[] {
  return output
    .replace(RECAP, '')
    .split('\n')
    .flatMap((line) => LINES.map((pattern) => pattern.exec(line)?.groups).find(Boolean) ?? [])
    .map(({ word, name, excused }) => ({ name, status: excused ? 'skipped' : statusOf(word) }));
}

/** The closing lines of Jest and Vitest, for a task runner that starts them through their API. */
function totalsIn(output: string): Side['totals'] {
  const closing = output.match(/\bTests:? +\d+ \w+.*/g);
  const sum = (words: string) =>
    [...String(closing).matchAll(new RegExp(`(\\d+) (${words})`, 'g'))].reduce((all, [, n]) => all + Number(n), 0);
  return closing ? { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped|todo') } : undefined;
}

export async function inShell(project: Fixture, run: string): Promise<Side> {
  const folder = mkdtempSync(join(project.dir, 'reports-'));
  const preload = join(folder, 'own-report.cjs');
  copyFileSync(new URL('own-report.cjs', import.meta.url), preload);
  const env = {
    CI: '1',
    NODE_OPTIONS: `--require ${JSON.stringify(preload)}`,
    PYTEST_ADDOPTS: '-o verbosity_test_cases=1',
    GOFLAGS: '-v',
  };
  const ran = await project.exec(['bash', '-c', run], { env, all: true, timeout: TIMEOUT_MS });
  const output = stripVTControlCharacters(String(ran.all));
  const reports = readdirSync(folder).filter((name) => name.endsWith('.json'));
  const listed = reports.flatMap((name) => testsInReport(JSON.parse(readFileSync(join(folder, name), 'utf8'))));
  const totals = totalsIn(output);
  const isWhole = listed.length >= (totals ? totals.passed + totals.failed + totals.skipped : 0);
  const tests = listed.length > 0 ? listed : testsInOutput(output);
  return {
    exitCode: ran.exitCode ?? null,
    passed: ran.exitCode === 0,
    seconds: ran.durationMs / 1000,
    ...(tests.length > 0 && isWhole ? { tests } : { totals }),
  };
}
