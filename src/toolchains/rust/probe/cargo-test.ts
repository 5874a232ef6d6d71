import { keep, type Print, type Reader } from '../../probes/reader.ts';
import type { Results } from '../../probes/report.ts';
import type { ReportingRun } from '../../probes/stand-in.ts';

interface Test {
  /** Absent if the test's own output came between its name and its result. */
  status?: 'passed' | 'failed' | 'skipped';
  said?: string;
}

/** The output of one test program, from `running 3 tests` to `test result:`. */
interface Block {
  tests: Map<string, Test>;
  /** The heading of the summary that has begun. */
  summary?: string;
  /** The test whose captured output is being shown. */
  speaker?: Test;
}

/** Cargo's heading, which follows on the same line if the program before it ended in the middle of one. */
const TARGET = / {3}(?:Running (?:unittests )?(\S+) \(|Running `|(Doc-tests) \S+$)/;
const RESULT = /(?:^|\s)test (\S.*?) \.\.\. (ok$|FAILED$|ignored)?/;
const STATUSES: Record<string, Test['status']> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

const withoutMode = (title: string) => title.replace(/ - (should panic|compile( fail)?)$/, '');

/** A doctest keeps its name when the code above it grows. */
const withoutLine = (title: string) => title.replace(/ ?\(line \d+\)$/, '');

/** Reads what `cargo test` prints. Stable Rust has no other report. */
function libtestReader(results: Results, print: Print): Reader {
  let target = '';
  let block: Block | undefined;
  /** What belongs to no test, such as the compiler's errors. */
  let other = '';
  let ran = false;
  let whole = true;

  function endBlock(finished: boolean): void {
    for (const [title, { status, said }] of block?.tests ?? []) {
      const message = status === 'failed' ? (said ?? other) : undefined;
      if (status || finished) results.add(target, withoutLine(title), status ?? 'passed', message);
    }
    if (block && !finished) whole = false;
    block = undefined;
    other = '';
  }

  function lineIn(current: Block, text: string): void {
    const named = (title: string) => current.tests.get(withoutMode(title));
    const [, title, word = ''] = (!current.summary && RESULT.exec(text)) || [];
    const listed = current.summary === 'failures:' ? named(text.trim()) : undefined;
    if (text.startsWith('test result: ')) endBlock(true);
    else if (title) current.tests.set(withoutMode(title), { status: STATUSES[word] });
    else if (/^(failures|successes):$/.test(text)) Object.assign(current, { summary: text, speaker: undefined });
    else if (/^---- .* stdout ----$/.test(text))
      current.speaker = named(text.slice('---- '.length, -' stdout ----'.length));
    else if (current.speaker) current.speaker.said = keep(current.speaker.said, `${text}\n`);
    else if (listed) listed.status = 'failed';
    else other = keep(other, `${text}\n`);
  }

  return {
    line(text) {
      print(`${text}\n`);
      const heading = TARGET.exec(text);
      if (heading) {
        endBlock(false);
        target = heading[1] ?? (heading[2] ? 'doctests' : target);
      } else if (block) lineIn(block, text);
      else if (/^running \d+ tests?$/.test(text)) {
        block = { tests: new Map() };
        ran = true;
      } else if (other.includes('error') || text.startsWith('error')) other = keep(other, `${text}\n`);
    },
    close(exitCode) {
      if (exitCode !== 0 && !ran) results.add('', '', 'broken', other);
      endBlock(false);
      if (whole) results.end();
    },
  };
}

const UNREADABLE = /^(-h|--(help|no-run|list|format|message-format)(=.*)?)$/;

export function cargoTest(args: string[]): ReportingRun | undefined {
  const command = args.find((word) => !/^[+-]/.test(word));
  if ((command !== 'test' && command !== 't') || args.some((word) => UNREADABLE.test(word))) return undefined;
  const dashes = args.includes('--') ? args.indexOf('--') : args.length;
  // Quiet output names no test; and one failing target would hide the others.
  const loud = args.filter((word, at) => !/^(-q|--quiet)$/.test(word) && !(word === '--no-fail-fast' && at < dashes));
  return {
    args: loud.toSpliced(loud.indexOf(command) + 1, 0, '--no-fail-fast'),
    env: { CARGO_TERM_QUIET: 'false' },
    reader: libtestReader,
  };
}
