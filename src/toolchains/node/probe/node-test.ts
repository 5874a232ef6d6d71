import { openReport, REPORTS } from '../../probes/report.ts';
import { explain } from './explain.ts';

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  skip?: unknown;
  todo?: unknown;
  details?: { type?: string; error?: { failureType?: string; cause?: unknown } };
}

/** Whether this is `node --test`, which gives each file a process of its own. */
export const startsTestFiles = (): boolean =>
  process.execArgv.includes('--test') &&
  !process.env.NODE_TEST_CONTEXT &&
  !/isolation[= ]none/.test(process.execArgv.join(' '));

/** Each file reports from its own process. This shows that the runner ran, should there be no file. */
export function noteRun(): void {
  openReport().end();
  process.env.LH_PROBE_FOLDER = REPORTS;
}

const isLoaded = (name: string): boolean =>
  (process as { moduleLoadList?: string[] }).moduleLoadList?.includes(`NativeModule ${name}`) ?? false;

/** Reporter flags clash with a script's own, so this listens to the stream that every reporter reads. */
function listen(hear: (event: string, data: TestEvent) => void): void {
  const {
    Readable,
    Stream,
  }: Record<'Readable' | 'Stream', { prototype: NodeJS.EventEmitter }> = require('node:stream');
  Readable.prototype.emit = function (event, ...args) {
    const isOfTests = typeof event === 'string' && event.startsWith('test:') && this.constructor.name === 'TestsStream';
    if (isOfTests) hear(event, args[0] ?? {});
    return Stream.prototype.emit.call(this, event, ...args);
  };
}

/** Any script may turn out to use `node:test`, so the report opens at the first sign of that. */
export function attachToNodeTest(script: string): void {
  const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
  let results = isChild ? openReport() : undefined;
  const seen = { plan: false, test: false, failure: false, idleLoop: false };
  const titles: string[] = [];
  let crash: unknown;

  listen((event, { name, nesting, file, skip, todo, details: { error, type } = {} }) => {
    results ??= openReport();
    if (event === 'test:plan' && nesting === 0) seen.plan = true;
    if (event === 'test:start') titles.splice(nesting, Infinity, name);
    if (event !== 'test:pass' && event !== 'test:fail') return;
    const ownError = error?.failureType === 'subtestsFailed' ? undefined : error;
    const failure = type === 'suite' ? 'broken' : 'failed';
    const status = skip || todo ? 'skipped' : event === 'test:pass' ? 'passed' : failure;
    if (type === 'suite' && !(ownError && status === 'broken')) return;
    seen.test = true;
    seen.failure ||= status === failure;
    const title = [...titles.slice(0, nesting), name].join(' > ');
    results.add(isChild ? script : (file ?? script), title, status, ownError && explain(ownError.cause ?? ownError));
  });
  process.on('uncaughtExceptionMonitor', (error) => {
    crash ??= error;
  });
  process.on('beforeExit', () => {
    seen.idleLoop = true;
  });
  process.on('exit', (code) => {
    const usesRunner = isLoaded('internal/test_runner/harness');
    if (!results && (!usesRunner || seen.idleLoop)) return;
    results ??= openReport();
    if (code !== 0 && !seen.failure) results.add(script, '', 'broken', crash ? explain(crash) : `exit code ${code}`);
    // To `node --test`, a script of plain assertions is one test.
    else if (!seen.test && !usesRunner && isLoaded('assert')) results.add(script, '', 'passed');
    if (seen.plan || code !== 0 || !usesRunner || (seen.idleLoop && !seen.test)) results.end();
  });
}
