/**
 * Stands in for `go test` and `cargo test` on the PATH. It reads their output as it comes, so the results survive
 * however much of it the log drops. No environment variable would do: GOFLAGS=-json makes `go vet` exit 0.
 */
export const TOOLCHAIN = String.raw`
const { spawn } = require('node:child_process');
const reports = require('./report.cjs');

const [tool, ...args] = process.argv.slice(2);
const { delimiter, join } = require('node:path');
process.env.PATH = process.env.PATH.split(delimiter).filter((folder) => folder !== join(__dirname, 'bin')).join(delimiter);
const dashes = args.includes('--') ? args.indexOf('--') : args.length;
const print = (text) => reports.print(1, text);
// The start and the end of what a test said.
const keep = (said = '', more) => ((said += more).length > 2400 ? said.slice(0, 1200) + said.slice(-1200) : said);

function go() {
  const at = args[0] === '-C' ? 2 : 0;
  if (args[at] !== 'test' || args.some((word) => /^--?(c|n|h|help|list|bench|fuzz)(=|$)/.test(word))) return;
  const report = reports.open();
  const raw = args.some((word) => /^--?json/.test(word));
  const said = new Map();
  const running = new Map();
  const failing = new Set();
  let built = '', whole = true;
  // Without -count, go answers from its cache.
  args.splice(at + 1, 0, '-json', '-count=1');
  const broken = (name, message) => failing.has(name) || (failing.add(name), report.add(name, '', 'broken', message));
  const line = (text) => {
    let event;
    try { event = JSON.parse(text); } catch {}
    if (raw || !event?.Action) print(text + '\n');
    if (!event?.Action) {
      const name = /^FAIL\s+(\S+) \[(build|setup) failed\]/.exec(text)?.[1];
      if (name) broken(name, built);
      else built = keep(built, text + '\n');
      return;
    }
    const { Action, Package, Test = '', Output } = event;
    const key = Package + ' ' + Test;
    if (Output !== undefined) {
      if (!raw) print(Output);
      if (Action === 'build-output') built = keep(built, Output);
      else said.set(key, keep(said.get(key), Output));
    }
    if (Action === 'run') running.set(key, event);
    const status = { pass: 'passed', fail: 'failed', skip: 'skipped' }[Action];
    if (!status) return;
    if (Test) report.add(Package, Test, status, Action === 'fail' && said.get(key));
    if (Test && Action === 'fail') failing.add(Package);
    running.delete(key);
    for (const [open, test] of Test ? [] : running) {
      if (test.Package !== Package) continue;
      if (Action === 'pass') whole = false;
      else report.add(Package, test.Test, 'failed', said.get(open));
      failing.add(Package);
      running.delete(open);
    }
    if (!Test && Action === 'fail') broken(Package, built + (said.get(key) ?? ''));
    said.delete(key);
  };
  return { line, guard: report.guard, close: () => whole && running.size === 0 && report.end() };
}

function cargo() {
  const at = args.findIndex((word) => !/^[+-]/.test(word));
  if (!/^(test|t)$/.test(args[at]) || args.some((word) => /^(-h|--(help|no-run|list|format|message-format)(=.*)?)$/.test(word))) return;
  const report = reports.open();
  // Quiet output names no test; and one failing target would hide the others.
  const loud = args.filter((word, index) => !/^(-q|--quiet)$/.test(word) && !(word === '--no-fail-fast' && index < dashes));
  loud.splice(loud.indexOf(args[at]) + 1, 0, '--no-fail-fast');
  args.splice(0, Infinity, ...loud);
  process.env.CARGO_TERM_QUIET = 'false';
  let target = '', block, speaker, other = '', ran = false, whole = true;
  const nameOf = (text) => text.replace(/ - (should panic|compile( fail)?)$/, '').replace(/ ?\(line \d+\)$/, '');
  const settle = (finished) => {
    for (const { name, status, said } of block?.tests.values() ?? []) {
      if (status ?? finished) report.add(target, name, status ?? 'passed', status === 'failed' && (said ?? other));
    }
    if (block && !finished) whole = false;
    block = speaker = undefined;
    other = '';
  };
  const line = (text) => {
    print(text + '\n');
    const heading = /^\s+(?:Running (?:unittests )?(\S+) \(|(Doc-tests) \S+$)/.exec(text);
    const result = block && !block.closing && /(?:^|\s)test (\S.*?) \.\.\. (ok$|FAILED$|ignored)?/.exec(text);
    const named = (title) => block?.tests.get(title.replace(/ - (should panic|compile( fail)?)$/, ''));
    if (heading) { settle(false); target = heading[1] ?? 'doctests'; }
    else if (!block && /^running \d+ tests?$/.test(text)) { block = { tests: new Map() }; ran = true; }
    else if (block && /^test result: /.test(text)) settle(true);
    else if (result) {
      const status = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' }[result[2]];
      block.tests.set(result[1].replace(/ - (should panic|compile( fail)?)$/, ''), { name: nameOf(result[1]), status });
    } else if (block && /^(failures|successes):$/.test(text)) { block.closing = text; speaker = undefined; }
    else if (block && /^---- .* stdout ----$/.test(text)) speaker = named(text.slice(5, -12));
    else if (speaker) speaker.said = keep(speaker.said, text + '\n');
    else if (block?.closing === 'failures:' && named(text.trim())) named(text.trim()).status = 'failed';
    else if (other.includes('error') || block || /^error/.test(text)) other = keep(other, text + '\n');
  };
  const close = (code) => {
    if (code !== 0 && !ran) report.add('', '', 'broken', other);
    settle(false);
    if (whole) report.end();
  };
  return { line, guard: report.guard, close };
}

const reader = reports.folder && { go, cargo }[tool]();
// One pipe for both streams, since cargo names a target on one and its tests on the other.
const child = reader
  ? spawn('sh', ['-c', 'exec "$0" "$@" 2>&1', tool, ...args], { stdio: ['inherit', 'pipe', 'inherit'] })
  : spawn(tool, args, { stdio: 'inherit' });
let rest = '';
child.stdout?.setEncoding('utf8').on('data', (chunk) => {
  const lines = (rest + chunk).split('\n');
  rest = lines.pop();
  for (const text of lines) reader.guard(() => reader.line(text));
  if (rest.length > 1 << 20) { print(rest.slice(0, -4096)); rest = rest.slice(-4096); }
});
child.on('error', (error) => { print(error.message + '\n'); process.exit(127); });
child.on('close', (code) => {
  reader?.guard(() => { if (rest) reader.line(rest); reader.close(code); });
  process.exit(code ?? 1);
});
`;
