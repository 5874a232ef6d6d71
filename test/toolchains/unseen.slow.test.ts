// The same program prints what it can observe, in a plain shell and under the probes.
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { delimiter } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Bench, has } from '../support/bench.ts';
import { hasCurrent, LTS_NODE, useCurrent } from '../support/current.ts';
import { open } from '../support/rounds/projects.ts';

/** Expects `run` to write the same `seen.json` in both, and gives that and the kit's result. */
async function compare(bench: Bench, run: string) {
  const { stderr } = await bench.exec(['bash', '-c', run]);
  expect(bench.exists('seen.json'), String(stderr)).toBe(true);
  const seen = JSON.parse(bench.read('seen.json'));
  bench.write({ 'seen.json': null });
  const result = await bench.run(run);
  expect(JSON.parse(bench.read('seen.json'))).toEqual(seen);
  expect(result.unprobed).toBeUndefined();
  return { seen, result };
}

const LOOK = `module.exports = () => ({
  once: require('./links/dep') === require('./store/dep'),
  argv: process.argv.slice(2),
  listeners: ['exit', 'beforeExit', 'uncaughtExceptionMonitor', 'newListener'].map((name) => process.listenerCount(name)),
  streams: Object.hasOwn(require('node:stream').Readable.prototype, 'emit'),
  handles: process.getActiveResourcesInfo().filter((kind) => kind === 'PipeWrap' && require.main.filename.endsWith('child.js')),
  modules: Object.keys(require.cache).filter((path) => !path.includes('node_modules')),
  globals: Object.keys({ ...globalThis }).length + Object.getOwnPropertySymbols({ ...globalThis }).length,
  variables: ['PYTEST_ADDOPTS', 'A-B'].map((name) => process.env[name]),
});
`;

const STARTS_CHILD = `it('looks', () => {
  const env = { ...process.env, 'A-B': 'kept' };
  const child = JSON.parse(require('node:child_process').execFileSync('node', ['child.js'], { env }));
  require('node:fs').writeFileSync('seen.json', JSON.stringify({ own: require('./look.js')(), child }));
});
`;

describe.each([
  ['the oldest Node', process.execPath],
  ['the LTS Node', LTS_NODE],
])('on %s', (_, node) => {
  test.skipIf(!existsSync(node)).each([
    ['mocha -t 0 looks.js', ''],
    ['node --test looks.js', "const { it } = require('node:test');\n"],
  ])('a test under %s and its child see what they see in the shell', async (run, prelude) => {
    const bench = await open('mocha', {
      'look.js': LOOK,
      'looks.js': prelude + STARTS_CHILD,
      'child.js': "require('node:fs').writeSync(1, JSON.stringify(require('./look.js')()));\n",
      'store/dep/index.js': 'module.exports = {};\n',
    });
    symlinkSync('store', bench.path('links'));
    useCurrent(bench, [], node);
    const { seen, result } = await compare(bench.confine(), run);
    expect([seen.child.once, result.list]).toEqual([true, ['passed looks.js > looks']]);
  });
});

describe.skipIf(!hasCurrent)('node', () => {
  const SAYS = `require('node:test').it('says', () => {
  require('node:fs').writeFileSync('seen.json', JSON.stringify([process.version, process.env.LH_PROBE_TRIED]));
});\n`;
  // As a version manager's does when it is told to use the system's Node.
  const SHIM = `#!/bin/sh
IFS=:
for folder in $PATH; do case $folder in */shims) ;; *) [ -x "$folder/node" ] && exec "$folder/node" "$@" ;; esac; done
`;

  test.each([
    ["the check's own PATH", 'node says.js', ''],
    ['a PATH that the script adds to', 'PATH=$PWD/lts:$PATH node says.js', undefined],
    ['a shim in front', 'PATH=$PWD/shims:$PATH NODE_OPTIONS= node says.js', ''],
    ['a shim that looks on the PATH again', 'NODE_OPTIONS= node says.js', 'shims'],
  ])('is the one that %s gives', async (_, run, first) => {
    const bench = await Bench.of({ 'says.js': SAYS, 'shims/node': SHIM, 'lts/.keep': '' });
    chmodSync(bench.path('shims/node'), 0o755);
    symlinkSync(LTS_NODE, bench.path('lts/node'));
    if (first !== undefined) useCurrent(bench);
    if (first) process.env.PATH = bench.env.PATH = bench.path(first) + delimiter + bench.env.PATH;
    const { seen, result } = await compare(bench, run);
    expect([seen[0], result.list]).toEqual([expect.stringMatching(/^v26/), ['passed says.js > says']]);
  });
});

test('Next.js gets the NODE_OPTIONS of the script and no more', async () => {
  const says = "require('node:fs').writeFileSync('seen.json', JSON.stringify(process.env.NODE_OPTIONS));\n";
  const bench = await Bench.of({ 'next/dist/bin/next': says, 'theirs.js': '' });
  const { seen } = await compare(bench, "NODE_OPTIONS='--require ./theirs.js' node next/dist/bin/next");
  expect(seen).toBe('--require ./theirs.js');
});

test('a child keeps its output in the sandbox that has no network at all', async () => {
  const bench = await Bench.of({
    'parent.js': `require('node:child_process').exec('node -p 495', (_, said) => require('node:fs').writeFileSync('seen.json', said));\n`,
  });
  const { sandbox } = bench.confine().auditor;
  bench.auditor.sandbox = sandbox.fallback ?? sandbox;
  expect((await compare(bench, 'node parent.js')).seen).toBe(495);
});

test('a program and its worker find the loopback interface', async () => {
  const bench = await Bench.of({
    'asks.mjs': `import { writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { isMainThread, Worker } from 'node:worker_threads';
const { lo } = networkInterfaces();
if (isMainThread) new Worker(new URL(import.meta.url));
else writeFileSync('seen.json', JSON.stringify(lo[0]));
`,
  });
  expect((await compare(bench.confine(), 'node asks.mjs')).seen.address).toBe('127.0.0.1');
});

describe.skipIf(!has('pytest'))('Python', () => {
  const LOOKS = `import json, os, sys, unittest

class Looks(unittest.TestCase):
    def test_looks(self):
        seen = {
            "path": sys.path,
            "argv": sys.argv[1:],
            "options": os.environ.get("PYTEST_ADDOPTS"),
            # From then on, the probe stays so that processes can start.
            "probe": sys.version_info >= (3, 14) or [len(sys.meta_path), os.environ.get("PYTHONPATH")],
            "customized": getattr(sys.modules.get("sitecustomize"), "__file__", None),
        }
        with open("seen.json", "w") as file:
            json.dump(seen, file)
`;

  test.each([
    ['pytest', {}],
    ['python3 -m unittest', { PYTHONPATH: 'site', PYTEST_ADDOPTS: '-q' }],
  ])('a test under %s sees what it sees in the shell, with %o', async (run, env) => {
    const bench = await Bench.of({ 'test_looks.py': LOOKS, 'site/sitecustomize.py': '' });
    for (const variables of [bench.env, process.env]) Object.assign(variables, env);
    const { result } = await compare(bench, run);
    expect(result.list).toEqual(['passed test_looks.py > Looks::test_looks']);
  });

  test.skipIf(!has('tox'))('tox gives each test, with its environment as strict, and processes can start', async () => {
    const bench = await Bench.of({
      'tox.ini': '[testenv]\nskip_install = true\ncommands = python -m unittest\n',
      'test_looks.py': `${LOOKS}
    def test_pool(self):
        with __import__("multiprocessing").Pool(1) as pool:
            self.assertEqual(pool.map(abs, [-495]), [495])
`,
    });
    for (const variables of [bench.env, process.env]) variables.PYTEST_ADDOPTS = '-q';
    const { seen, result } = await compare(bench.confine(), 'tox');
    expect([seen.options, result.outcome, result.tests?.passed]).toEqual([null, 'pass', 2]);
  });

  test("settings that pytest cannot parse show beside another runner's results", async () => {
    const bench = await Bench.of({ 'test_looks.py': LOOKS, 'pyproject.toml': '[[[' });
    expect(await bench.run('python3 -m unittest && pytest')).toMatchObject({ tests: { passed: 1 }, gap: 'no-start' });
  });
});
