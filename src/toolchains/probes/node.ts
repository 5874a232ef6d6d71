/**
 * Loaded into every Node process through NODE_OPTIONS, so it finds the runner behind any script, package manager or
 * make target. It also mends a sandbox fault: with the network restricted, Node drops what it writes to a pipe.
 */
export const PRELOAD = String.raw`
const fs = require('node:fs');
const path = require('node:path');
const reports = require('./report.cjs');

function mendOutput(name, fd) {
  if (!fs.fstatSync(fd).isSocket() || process[name].constructor.name !== 'Writable') return;
  process[name]._write = (chunk, _, done) => { reports.print(fd, chunk); done(); };
}

// tsx's launcher listens on a Unix socket, which the sandbox forbids. Only its watch mode needs an answer there.
function mendTsx() {
  const { Server } = require('node:net');
  const { emit } = Server.prototype;
  Server.prototype.emit = function (event, error) {
    const denied = event === 'error' && error?.code === 'EPERM' && /\/tsx-[^/]*\/\d+\.pipe$/.test(error.address);
    return denied ? emit.call(this, 'listening') : emit.apply(this, arguments);
  };
}

function share() {
  globalThis[Symbol.for('lh.report')] = { ...reports.open(true), explain: reports.explain };
}

function addArguments(...added) {
  const dashes = process.argv.indexOf('--');
  process.argv.splice(dashes < 0 ? process.argv.length : dashes, 0, ...added);
}

const given = (pattern) => process.argv.slice(2).some((word) => pattern.test(word));

function vitest() {
  if (/^(list|bench|init|complete)$/.test(process.argv[2]) || given(/^(-v|--clearCache)$/)) return;
  share();
  // Vite refuses to read a file under .git, and leaves a data URL to Node.
  globalThis[Symbol.for('lh.report')].Reporter = require('./vitest.cjs');
  const url = "data:text/javascript,export default globalThis[Symbol.for('lh.report')].Reporter";
  addArguments(...(given(/^--reporter/) ? [] : ['--reporter=default']), '--reporter=' + url);
}

function jest() {
  if (given(/^(-v|--(listTests|showConfig|clearCache|init))$/)) return;
  share();
  const cache = process.env.LH_PROBE_CACHE;
  if (cache && !given(/^--cacheDirectory/)) addArguments('--cacheDirectory=' + path.join(cache, 'jest'));
  addArguments(...(given(/^--reporters/) ? [] : ['--reporters=default']), '--reporters=' + path.join(__dirname, 'jest.cjs'));
}

function mocha(home) {
  if (given(/^(-V|init|--list-\w+)$/)) return;
  let report;
  // The launcher may hand over to a second process, so the report opens only where the tests are loaded.
  const Mocha = require(home);
  const { reporter } = Mocha.prototype;
  Mocha.prototype.reporter = function (...args) { report ??= reports.open(); return reporter.apply(this, args); };
  process.on('exit', () => require.cache[path.join(home, 'lib/cli/run.js')] && (report ??= reports.open()));
  const { emit } = Mocha.Runner.prototype;
  const statuses = { pass: 'passed', fail: 'failed', pending: 'skipped' };
  Mocha.Runner.prototype.emit = function (event, test, error) {
    if (event === 'end') report?.end();
    if (Object.hasOwn(statuses, event)) {
      const name = test.titlePath?.().join(' > ') ?? test.fullTitle();
      report?.add(test.file ?? '', name, test.type === 'hook' ? 'broken' : statuses[event], error && reports.explain(error));
    }
    return emit.apply(this, arguments);
  };
}

// Reporter flags clash with a script's own, so this listens to the stream that every reporter reads.
function nodeTest(script) {
  const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
  const loaded = (name) => process.moduleLoadList.includes('NativeModule ' + name);
  let report = isChild ? reports.open() : undefined;
  let planned = false, drained = false, seen = 0, failed = false, crash;
  const titles = [];
  const hear = (event, { name, nesting, file, skip, todo, details = {} }) => {
    report ??= reports.open();
    if (event === 'test:plan' && nesting === 0) planned = true;
    if (event === 'test:start') titles.splice(nesting, Infinity, name);
    if (event !== 'test:pass' && event !== 'test:fail') return;
    const { error, type } = details;
    const own = error && error.failureType !== 'subtestsFailed';
    const status = skip || todo ? 'skipped' : event === 'test:pass' ? 'passed' : type === 'suite' ? 'broken' : 'failed';
    if (type === 'suite' && !(own && status === 'broken')) return;
    seen++;
    failed ||= status === 'failed' || status === 'broken';
    const title = [...titles.slice(0, nesting), name].join(' > ');
    report.add(isChild ? script : (file ?? script), title, status, own && reports.explain(error.cause ?? error));
  };
  const { Readable, Stream } = require('node:stream');
  Readable.prototype.emit = function (event, data) {
    if (typeof event === 'string' && event.startsWith('test:') && this.constructor.name === 'TestsStream') hear(event, data ?? {});
    return Stream.prototype.emit.apply(this, arguments);
  };
  process.on('uncaughtExceptionMonitor', (error) => { crash ??= error; });
  process.on('beforeExit', () => { drained = true; });
  process.on('exit', (code) => {
    const framework = loaded('internal/test_runner/harness');
    if (!report && !(framework && !drained)) return;
    report ??= reports.open();
    if (code !== 0 && !failed) report.add(script, '', 'broken', crash ? reports.explain(crash) : 'exit code ' + code);
    // To "node --test", a script of plain assertions is one test.
    else if (!seen && !framework && loaded('assert')) report.add(script, '', 'passed');
    if (planned || code !== 0 || !framework || (drained && !seen)) report.end();
  });
}

function attach() {
  mendOutput('stdout', 1);
  mendOutput('stderr', 2);
  const typed = process.argv[1] ?? '';
  const script = fs.existsSync(typed) ? fs.realpathSync(typed) : typed;
  const slashed = script.replaceAll(path.sep, '/');
  if (/\/tsx\/dist\/cli\.[cm]?js$/.test(slashed)) return mendTsx();
  if (!reports.folder || given(/^(-h|--help|--version)$/)) return;
  const flags = process.execArgv.join(' ');
  if (process.execArgv.includes('--test') && !process.env.NODE_TEST_CONTEXT && !/isolation[= ]none/.test(flags)) {
    // Each file reports from its own process. This shows that the runner ran, should there be no file.
    const { LH_PROBE_FOLDER } = process.env;
    reports.open().end();
    Object.assign(process.env, { LH_PROBE_FOLDER });
    return;
  }
  const home = /^(.*\/mocha)\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/.exec(slashed)?.[1];
  if (/\/vitest\/vitest\.mjs$/.test(slashed)) vitest();
  else if (/\/jest(-cli)?\/bin\/jest(\.js)?$/.test(slashed)) jest();
  else if (home) mocha(home);
  else nodeTest(script);
}

// A fault here must cost the per-test results, never the user's command.
try { if (require('node:worker_threads').isMainThread) attach(); } catch {}
`;

export const JEST_REPORTER = `
const report = globalThis[Symbol.for('lh.report')];

function add({ testFilePath: file, testResults, testExecError, failureMessage }) {
  if (testExecError) report.add(file, '', 'broken', failureMessage);
  for (const { ancestorTitles, title, status, failureMessages } of testResults) {
    const told = status === 'passed' || status === 'failed' ? status : 'skipped';
    report.add(file, [...ancestorTitles, title].join(' > '), told, failureMessages[0]);
  }
}

module.exports = class {
  constructor() { report.start(); }
  onTestResult(_, result) { report.guard(() => add(result)); }
  onRunComplete() { report.end(); }
};
`;

export const VITEST_REPORTER = `
const report = globalThis[Symbol.for('lh.report')];
const explain = (error) => error && report.explain({ stack: error.stack, message: [error.message, error.diff].filter(Boolean).join('\\n') });
let done = false;

function finish(files, errors) {
  if (done) return;
  done = true;
  let whole = true;
  const visit = (task, file, titles) => {
    const { state = task.mode, errors = [] } = task.result ?? {};
    const name = titles.join(' > ');
    if (!task.tasks) {
      if (state === 'run' || state === 'queued') whole = false;
      else report.add(file, name, { pass: 'passed', fail: 'failed' }[state] ?? 'skipped', explain(errors[0]));
      return;
    }
    if (state === 'fail' && errors.length > 0) report.add(file, name, 'broken', explain(errors[0]));
    for (const inner of task.tasks) visit(inner, file, [...titles, inner.name]);
  };
  for (const file of files) visit(file, file.filepath, []);
  if (errors.length > 0 && process.exitCode) report.add('', 'an error outside any test', 'broken', explain(errors[0]));
  if (whole) report.end();
}

module.exports = class {
  constructor() { report.start(); }
  onTestRunEnd(modules, errors) { report.guard(() => finish(modules.map(({ task }) => task), errors)); }
  // Vitest 2 and earlier.
  onFinished(files = [], errors = []) { report.guard(() => finish(files, errors)); }
};
`;
