// nextest's JUnit report leaves out skipped tests, and a project's profile decides where it goes. So its output is read.
import type { TestCase } from '../../formats/report.ts';
import { keep, type Print, type Reader } from '../../probes/reader.ts';
import type { Results } from '../../probes/report.ts';
import type { ReportingRun } from '../../probes/stand-in.ts';

const UNREADABLE = /^(-h|--(help|no-run|message-format|status-level|final-status-level|stress-\w+)(=.*)?)$/;
const STOPPING = /^--(no-fail-fast|nff|fail-fast|ff|max-fail)(=|$)/;
const RESULT = /^ *(?:TRY \d+ )?([A-Z+-]+) \[[^\]>]*\] (?:\([^)]*\) )?(\S+) (\S.*)$/;
const UNFINISHED = /^(START|SLOW|RETRY|DELAY|TERMINATING|TRMNTG|SETUP)$/;
const STATUSES: Record<string, TestCase['status']> = { PASS: 'passed', LEAK: 'passed', SKIP: 'skipped' };

export function nextestReader(results: Results, print: Print): Reader {
  // By name, so that a retry takes the place of the try before it.
  const tests = new Map<string, TestCase>();
  let speaker: TestCase | undefined;
  let started = false;
  let counted: number | undefined;
  let buildOutput = '';
  return {
    line(text) {
      print(`${text}\n`);
      const [, word = '', file = '', name = ''] = (started && counted === undefined && RESULT.exec(text)) || [];
      const summary = /^ +Summary \[.*?\] (\d+)(?:\/\d+)? tests? run/.exec(text);
      if (summary) counted = Number(summary[1]);
      else if (/^ +Starting \d+ tests? across/.test(text)) started = true;
      else if (word && !UNFINISHED.test(word)) {
        speaker = { file, name, status: STATUSES[word] ?? 'failed' };
        tests.set(`${file} ${name}`, speaker);
      } else if (speaker && (speaker.message || /panicked|Error/.test(text))) {
        speaker.message = keep(speaker.message, `${text.trim()}\n`);
      } else if (!started && (buildOutput || text.startsWith('error'))) buildOutput = keep(buildOutput, `${text}\n`);
    },
    close(exitCode) {
      const all = [...tests.values()];
      for (const { file, name, status, message } of all)
        results.add(file, name, status, message?.split('stack backtrace')[0]);
      const unbuilt = !started && exitCode !== 0;
      if (unbuilt) results.add('', '', 'broken', buildOutput);
      if (unbuilt || counted === all.filter(({ status }) => status !== 'skipped').length) results.end();
    },
  };
}

export function nextestRun(args: string[]): ReportingRun | undefined {
  const at = args.findIndex((word) => !/^[+-]/.test(word));
  const runs = args[at] === 'nextest' && /^(run|r)$/.test(args[at + 1] ?? '');
  if (!runs || args.some((word) => UNREADABLE.test(word))) return undefined;
  return {
    args: args.some((word) => STOPPING.test(word)) ? args : args.toSpliced(at + 2, 0, '--no-fail-fast'),
    env: { NEXTEST_STATUS_LEVEL: 'all' },
    reader: nextestReader,
  };
}
