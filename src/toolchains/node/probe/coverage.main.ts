// V8's coverage of one thread. The preload starts it where $LH_COVERAGE is set, which child processes inherit.
// Taking coverage resets V8's counts. So where the project measures its own, this takes none, and reads theirs.
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { type Profiler, Session } from 'node:inspector';
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { attempt } from '../../../system/errors.ts';
import { type CoverageRequest, REQUEST } from '../../formats/coverage.ts';
import { beforeKill, betweenTestFiles } from './coverage-moments.ts';
import { tracer } from './coverage-trace.ts';

const folder = process.env.LH_COVERAGE as string;
const { NODE_V8_COVERAGE } = process.env;
// Bound now, since a test may replace them.
const [append, stringify, hrtime] = [appendFileSync, JSON.stringify, process.hrtime];
const post = Session.prototype.post as (
  method: string,
  parameters: object,
  done: (error: unknown, answer: unknown) => void,
) => void;

const request: CoverageRequest = JSON.parse(readFileSync(join(folder, REQUEST), 'utf8'));
const session = new Session();
session.connect();

/** A session on its own thread answers at once. */
function ask<Answer>(method: string, parameters: object = {}): Answer {
  let answer: unknown;
  post.call(session, method, parameters, (_error, result) => {
    answer = result;
  });
  return answer as Answer;
}

let isDebugging = false;

/** The debugger then stays on: turning it off would throw V8's counts away. */
function sourceOf(scriptId: string): string {
  if (!isDebugging) {
    isDebugging = true;
    ask('Debugger.enable', { maxScriptsCacheSize: 0 });
    ask('Debugger.setSkipAllPauses', { skip: true });
  }
  return ask<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId }).scriptSource;
}

const traceOf = tracer(request, sourceOf);
const now = (): number => hrtime()[0] * 1000 + hrtime()[1] / 1e6;
let since = now();

function record(scripts: Profiler.ScriptCoverage[]): void {
  const during = [since, now()];
  const trace = traceOf(scripts);
  if (trace) append(join(folder, `${process.pid}-${threadId}.jsonl`), `${stringify({ ...trace, during })}\n`);
  since = now();
}

let isOurs = !NODE_V8_COVERAGE;
const start = () => ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });

function take(): void {
  if (isOurs) attempt(() => record(ask<Profiler.TakePreciseCoverageReturnType>('Profiler.takePreciseCoverage').result));
}

/** Has Node write the file that it would write in a moment. A tool adds up all the files of a process. */
function readNodesOwn(theirs: string): void {
  require('node:v8').takeCoverage();
  const isOurThread = (name: string) =>
    name.startsWith(`coverage-${process.pid}-`) && name.endsWith(`-${threadId}.json`);
  for (const name of readdirSync(theirs).filter(isOurThread))
    record(JSON.parse(readFileSync(join(theirs, name), 'utf8')).result);
}

function overhear(this: Session, method: string, ...rest: unknown[]): unknown {
  if (method === 'Profiler.startPreciseCoverage') {
    take();
    isOurs = false;
  }
  const done = rest[rest.length - 1];
  if (method !== 'Profiler.takePreciseCoverage' || typeof done !== 'function')
    return Reflect.apply(post, this, [method, ...rest]);
  return post.call(this, method, {}, (error, answer) => {
    attempt(() => record((answer as Profiler.TakePreciseCoverageReturnType).result));
    done(error, answer);
  });
}

Session.prototype.post = overhear as Session['post'];
if (isOurs) {
  ask('Profiler.enable');
  start();
}

const finish = (): void => (NODE_V8_COVERAGE ? attempt(() => readNodesOwn(NODE_V8_COVERAGE)) : take());
beforeKill(finish);
betweenTestFiles(take, () => {
  if (!isOurs) return;
  ask('Profiler.stopPreciseCoverage');
  start();
});

export const coverage = { take, finish };
