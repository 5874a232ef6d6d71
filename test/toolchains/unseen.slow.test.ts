// The same program prints what it can observe, in a plain shell and under the probes.
import { chmodSync, symlinkSync } from 'node:fs';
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

describe.each([['the oldest Node', process.execPath], ...(hasCurrent ? [['the LTS Node', LTS_NODE]] : [])])(
  'on %s',
  (_, node) => {
    test.each([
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
      const { seen, result } = await compare(bench, run);
      expect([seen.child.once, result.list]).toEqual([true, ['passed looks.js > looks']]);
    });
  },
);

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

describe.skipIf(!has('pytest'))('Python', () => {
  const LOOKS = `import json, os, sys, unittest

class Looks(unittest.TestCase):
    def test_looks(self):
        seen = {
            "path": sys.path,
            "finders": len(sys.meta_path),
            "argv": sys.argv[1:],
            "variables": [os.environ.get(name) for name in ("PYTEST_ADDOPTS", "PYTHONPATH")],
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

  test("settings that pytest cannot parse show beside another runner's results", async () => {
    const bench = await Bench.of({ 'test_looks.py': LOOKS, 'pyproject.toml': '[[[' });
    expect(await bench.run('python3 -m unittest && pytest')).toMatchObject({ tests: { passed: 1 }, gap: 'no-start' });
  });
});
