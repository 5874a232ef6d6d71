/**
 * Probes are small scripts that run inside the sandbox, beside a test runner. They are kept as text because the kit is
 * one bundle. Each run of a runner writes a file of its own: `{"started":true}` first, then a line of JSON a
 * test, and `{"end":true}` last.
 */
export const REPORT = String.raw`
const fs = require('node:fs');
const path = require('node:path');

exports.folder = process.env.LH_PROBE_FOLDER;

// A runner that a test starts is that test's business, so a report hides the folder from all below it.
const hide = () => {
  delete process.env.LH_PROBE_FOLDER;
  process.env.PYTEST_ADDOPTS = (process.env.PYTEST_ADDOPTS ?? '').replace(/ --junitxml="[^"]*"$/, '');
};

// A reporter that the runner has yet to load is "waiting", and calls start() itself.
exports.open = (waiting) => {
  const { appendFileSync } = fs;
  const { stringify } = JSON;
  const name = String(process.hrtime.bigint()).padStart(24, '0') + '-' + process.pid + '.jsonl';
  const file = path.join(exports.folder, name);
  const write = (text) => { try { appendFileSync(file, text); } catch {} };
  const start = () => write('{"started":true}\n');
  waiting ? write('') : start();
  hide();
  return {
    start,
    // Only for a probe that shares no globals with the tests, which could otherwise make it throw.
    guard: (work) => { try { work(); } catch (error) { write(stringify({ crashed: String(error) }) + '\n'); } },
    add: (file, name, status, message) =>
      write(stringify({ file, name, status, message: message ? String(message).slice(0, 3000) : undefined }) + '\n'),
    end: () => write('{"end":true}\n'),
  };
};

exports.print = (fd, data) => {
  const bytes = Buffer.from(data);
  for (let at = 0; at < bytes.length; ) {
    try { at += fs.writeSync(fd, bytes, at); } catch (error) { if (error.code !== 'EAGAIN') return; }
  }
};

exports.explain = (error) => {
  const { message = error, stack = '' } = error ?? {};
  const frames = String(stack).split('\n').filter((line) => /^\s+at /.test(line));
  return [String(message).slice(0, 1500), ...frames].join('\n');
};
`;
