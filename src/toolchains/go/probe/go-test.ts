import { keep, type Print, type Reader } from '../../probes/reader.ts';
import type { Results } from '../../probes/report.ts';
import type { ReportingRun } from '../../probes/stand-in.ts';
import { coverageFor } from './coverage.ts';

interface Event {
  Action: string;
  Package: string;
  /** Absent for the package as a whole. */
  Test?: string;
  Output?: string;
}

const STATUSES: Record<string, 'passed' | 'failed' | 'skipped'> = { pass: 'passed', fail: 'failed', skip: 'skipped' };

const keyOf = ({ Package, Test = '' }: Event) => `${Package} ${Test}`;

function eventIn(text: string): Event | undefined {
  try {
    const event = JSON.parse(text);
    return event?.Action ? event : undefined;
  } catch {
    return undefined;
  }
}

/** Reads `go test -json`. Unless the command itself `wantsJson`, it prints the text that the events hold. */
function eventReader(results: Results, print: Print, wantsJson: boolean): Reader {
  const said = new Map<string, string>();
  const running = new Map<string, Event>();
  const failing = new Set<string>();
  let buildOutput = '';
  let whole = true;

  function broken(name: string, message: string): void {
    if (!failing.has(name)) results.add(name, '', 'broken', message);
    failing.add(name);
  }

  function plainLine(text: string): void {
    const name = /^FAIL\s+(\S+) \[(build|setup) failed\]/.exec(text)?.[1];
    if (name) broken(name, buildOutput);
    else buildOutput = keep(buildOutput, `${text}\n`);
  }

  /** A test that is still running has crashed, timed out or ended the process. */
  function endPackage(event: Event): void {
    for (const [key, { Package, Test = '' }] of running) {
      if (Package !== event.Package) continue;
      if (event.Action === 'pass') whole = false;
      else results.add(Package, Test, 'failed', said.get(key));
      failing.add(Package);
      running.delete(key);
    }
    if (event.Action === 'fail') broken(event.Package, buildOutput + (said.get(keyOf(event)) ?? ''));
  }

  function hear(event: Event): void {
    const { Action, Package, Test, Output } = event;
    const key = keyOf(event);
    if (Output !== undefined) {
      if (Action === 'build-output') buildOutput = keep(buildOutput, Output);
      else said.set(key, keep(said.get(key), Output));
    }
    if (Action === 'run') running.set(key, event);
    const status = STATUSES[Action];
    if (!status) return;
    running.delete(key);
    if (Test) results.add(Package, Test, status, status === 'failed' ? said.get(key) : undefined);
    else endPackage(event);
    if (status === 'failed') failing.add(Package);
    said.delete(key);
  }

  return {
    line(text) {
      const event = eventIn(text);
      print(wantsJson || !event ? `${text}\n` : (event.Output ?? ''));
      if (event) hear(event);
      else plainLine(text);
    },
    close() {
      if (whole && running.size === 0) results.end();
    },
  };
}

const RUNS_NO_TESTS = /^--?(c|n|h|help|list|bench|fuzz)(=|$)/;

export function goTest(args: string[]): ReportingRun | undefined {
  const at = args[0] === '-C' ? 2 : 0;
  if (args[at] !== 'test' || args.some((word) => RUNS_NO_TESTS.test(word))) return undefined;
  const wantsJson = args.some((word) => /^--?json/.test(word));
  const coverage = coverageFor(args);
  if (coverage) process.on('exit', coverage.finish);
  return {
    // Without -count, go answers from its cache.
    args: args.toSpliced(at + 1, 0, '-json', '-count=1', ...(coverage?.flags ?? [])),
    reader: (results, print) => eventReader(results, print, wantsJson),
  };
}
