import { areHidden, explain, openReport, type Results } from '../../probes/report.ts';
import { onProcess } from './process.ts';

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
export const noteRun = (): void => openReport({ hides: false }).end();

let results: Results | undefined;

/** If so, a runner that is started in this process is a test's business. */
export const runsNodeTests = (): boolean => results !== undefined;

const isLoaded = (name: string): boolean =>
  (process as { moduleLoadList?: string[] }).moduleLoadList?.includes(`NativeModule ${name}`) ?? false;

const usesRunner = (): boolean => isLoaded('internal/test_runner/harness');

/**
 * Reporter flags clash with a script's own, so this listens to the stream that every reporter reads. Node does not export
 * its class. That shows itself with its first event, before any test runs, and other streams are then left alone.
 */
function listen(hear: (event: string, data: TestEvent) => void): void {
  const readable: NodeJS.EventEmitter = require('node:stream').Readable.prototype;
  const before = Object.getOwnPropertyDescriptor(readable, 'emit');
  readable.emit = function (...args) {
    if (this.constructor.name !== 'TestsStream')
      return (before?.value ?? Object.getPrototypeOf(readable).emit).apply(this, args);
    if (before) Object.defineProperty(readable, 'emit', before);
    else Reflect.deleteProperty(readable, 'emit');
    Object.getPrototypeOf(this).emit = function (event: string, ...rest: TestEvent[]) {
      if (String(event).startsWith('test:')) hear(event, rest[0] ?? ({} as TestEvent));
      return readable.emit.call(this, event, ...rest);
    };
    return this.emit(...args);
  };
}

/** Any script may turn out to use `node:test`, so the report opens at the first sign of that. */
export function attachToNodeTest(script: string): void {
  const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
  if (isChild) results = openReport();
  const seen = { runner: false, plan: false, test: false, failure: false, idleLoop: false };
  const titles: string[] = [];
  let crash: unknown;

  function hear(event: string, { name, nesting, file, skip, todo, details: { error, type } = {} }: TestEvent): void {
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
  }
  function lookForRunner(): void {
    if (seen.runner || !usesRunner() || (!results && areHidden())) return;
    seen.runner = true;
    listen(hear);
  }
  // The runner listens for errors as it sets itself up. With `--test-isolation=none`, it has done so by now.
  onProcess('newListener', (event) => event === 'uncaughtException' && lookForRunner());
  lookForRunner();
  onProcess('uncaughtExceptionMonitor', (error) => {
    crash ??= error;
  });
  onProcess('beforeExit', () => {
    seen.idleLoop = true;
  });
  onProcess('exit', (code) => {
    if (!results && (!usesRunner() || seen.idleLoop || areHidden())) return;
    results ??= openReport();
    if (code !== 0 && !seen.failure) results.add(script, '', 'broken', crash ? explain(crash) : `exit code ${code}`);
    // To `node --test`, a script of plain assertions is one test.
    else if (!seen.test && !usesRunner() && isLoaded('assert')) results.add(script, '', 'passed');
    if (seen.plan || code !== 0 || !usesRunner() || (seen.idleLoop && !seen.test)) results.end();
  });
}
