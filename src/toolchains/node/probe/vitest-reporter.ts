import type { OpenReport, Results } from '../../probes/report.ts';
import { explain } from '../../probes/report.ts';

interface TestError {
  message?: string;
  stack?: string;
  diff?: string;
}

/** A test, or with `tasks` a suite. */
interface Task {
  name: string;
  mode: string;
  result?: { state?: string; errors?: TestError[] };
  tasks?: Task[];
}

interface FileTask extends Task {
  filepath: string;
}

const withDiff = ([error]: TestError[]): string | undefined =>
  error && explain({ stack: error.stack, message: [error.message, error.diff].filter(Boolean).join('\n') });

function addAll(results: Results, files: FileTask[], strayErrors: TestError[]): void {
  let whole = true;
  const visit = (task: Task, file: string, titles: string[]): void => {
    const { state = task.mode, errors = [] } = task.result ?? {};
    const name = titles.join(' > ');
    if (task.tasks) {
      if (state === 'fail' && errors.length > 0) results.add(file, name, 'broken', withDiff(errors));
      for (const inner of task.tasks) visit(inner, file, [...titles, inner.name]);
    } else if (state === 'run' || state === 'queued') whole = false;
    else
      results.add(file, name, state === 'pass' ? 'passed' : state === 'fail' ? 'failed' : 'skipped', withDiff(errors));
  };
  for (const file of files) visit(file, file.filepath, []);
  if (strayErrors.length > 0 && process.exitCode) {
    results.add('', 'an error outside any test', 'broken', withDiff(strayErrors));
  }
  if (whole) results.end();
}

export function reporterFor(report: OpenReport): object {
  let done = false;
  // Vitest 3 calls both of the methods.
  const finish = (files: () => FileTask[], errors: TestError[]) => {
    if (!done) report.guard(() => addAll(report, files(), errors));
    done = true;
  };
  report.start();
  return {
    onTestRunEnd: (modules: { task: FileTask }[], errors: TestError[]) =>
      finish(() => modules.map(({ task }) => task), errors),
    /** Vitest 2 and earlier. */
    onFinished: (files: FileTask[] = [], errors: TestError[] = []) => finish(() => files, errors),
  };
}
