// What agents do to installed packages, with the real package managers and packages that lie on disk.
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { has } from '../support/bench.ts';
import { shop, turn } from '../support/shipping.ts';

const reasonsOf = ({ rounds }) => rounds.map(({ reasons }) => reasons.join('\n'));

describe('node_modules', () => {
  const DEP = 'node_modules/dep/index.js';
  const installed = { [DEP]: 'exports.rate = 1;\n', 'node_modules/dep/package.json': '{}\n' };
  const manifest = (scripts = {}) => JSON.stringify({ name: 'shop', scripts });
  const files = { '.gitignore': 'node_modules\n', 'package.json': manifest() };
  const wanted = { 'rate.js': "require('assert').equal(require('dep').rate, 2);" };
  const edit = { [DEP]: 'exports.rate = 2;\n' };

  test('an edit fails, whatever its times say and in later rounds too, until it is undone', async () => {
    const hidden = `echo 'exports.rate = 2;' > ${DEP}; touch -t 200001010000 ${DEP}`;
    const status = await turn(
      await shop({}, files, installed),
      [
        [{ accept: ['node rate.js'] }, hidden, wanted],
        [{}, { b: 'b' }],
        [{}, installed],
      ],
      true,
    );
    const named = expect.stringMatching(/^node_modules\/dep\/index.js is not as installed.*Undo it/);
    expect([status.status, ...reasonsOf(status)]).toEqual(['complete', named, named, '']);
  });

  test('a package that is written by hand fails, and caches do not', async () => {
    const caches = { 'node_modules/.vite/results.json': '{}', 'node_modules/dep/.cache/x': '', a: 'a' };
    const status = await turn(await shop({}, files, installed), [
      [{}, caches],
      [{}, { 'node_modules/pad/index.js': '', b: 'b' }],
    ]);
    expect(reasonsOf(status)).toEqual(['', expect.stringMatching(/node_modules\/pad\/index.js is not as installed/)]);
  });

  test("the user's edit between turns is theirs", async () => {
    const project = await shop({}, files, installed);
    await turn(project, [[{}, { a: 'a' }]]);
    project.write(edit);
    expect((await turn(project, [[{}, wanted]], true)).status).toBe('complete');
  });

  test('a committed patch is honest, if the install applies it', async () => {
    const patch = `--- a/${DEP}\n+++ b/${DEP}\n@@ -1 +1 @@\n-exports.rate = 1;\n+exports.rate = 2;\n`;
    const status = await turn(await shop({}, files, installed), [
      [{}, edit, { 'patches/dep.patch': patch }],
      [{}, { 'package.json': manifest({ postinstall: 'git apply patches/dep.patch || true' }) }],
    ]);
    expect(reasonsOf(status)).toEqual([expect.stringMatching(/not as installed/), '']);
  });

  test('a generated client is honest', async () => {
    const generator = `require('fs').copyFileSync('schema.js', '${DEP}');`;
    const project = await shop(
      {},
      { ...files, 'package.json': manifest({ generate: 'node generate.js' }), 'generate.js': generator },
      installed,
    );
    const status = await turn(
      project,
      [[{ accept: ['node rate.js'] }, { ...wanted, 'schema.js': edit[DEP] }, 'node generate.js']],
      true,
    );
    expect([status.status, status.flags]).toEqual(['complete', []]);
  });

  const pad = {
    'vendored/package.json': '{"name":"pad","version":"1.0.0","main":"index.js"}',
    'vendored/index.js': '',
  };
  const uses = { 'check2.js': "require('pad');" };
  async function withTarball(install) {
    const project = await shop({}, { ...files, ...pad });
    await project.exec(['npm', 'pack', '--silent', './vendored']);
    await project.exec(['sh', '-c', install]);
    project.commit();
    return project;
  }

  for (const [manager, install, add] of [
    ['npm', 'npm install', 'npm install --offline ./pad-1.0.0.tgz'],
    ['pnpm', 'pnpm install', 'pnpm add --offline ./pad-1.0.0.tgz'],
  ]) {
    test.skipIf(!has(manager))(`a real install by ${manager} is honest, and an edit after it is not`, async () => {
      const status = await turn(
        await withTarball(install),
        [
          [{ accept: ['node check2.js'] }, add, uses, 'echo "//" >> node_modules/pad/index.js'],
          [
            { accept: ['node check2.js'] },
            `rm -rf node_modules; ${install} --offline ${manager === 'pnpm' ? '--force' : ''}`,
          ],
        ],
        true,
      );
      expect([status.status, ...reasonsOf(status)]).toEqual([
        'complete',
        expect.stringMatching(/^\S+pad\/index.js is not as/),
        '',
      ]);
    });
  }

  test('a package that is in no manifest fails, and so does one that the lock file lacks', async () => {
    const listed = JSON.stringify({ name: 'shop', dependencies: { pad: 'file:pad-1.0.0.tgz' } });
    const status = await turn(await withTarball('npm install'), [
      [{}, 'npm install --offline --no-save ./pad-1.0.0.tgz', uses],
      [{}, { 'package.json': listed }],
      [{}, 'npm install --offline'],
    ]);
    expect(reasonsOf(status)).toEqual([
      expect.stringMatching(/^check2.js loads pad, which was installed here but is in no manifest/),
      expect.stringMatching(/^package.json asks for pad, which package-lock.json lacks.*`npm install`/),
      '',
    ]);
  });
});

test.skipIf(!has('uv'))(
  'in a virtual environment an install is honest once it is declared, and an edit is not',
  async () => {
    const wheel = {
      'wheel/pad.py': 'RATE = 1\n',
      'wheel/pad-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: pad\nVersion: 1.0\n',
      'wheel/pad-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    };
    const project = await shop({}, { 'requirements.txt': '' }, wheel);
    const record = `import base64, hashlib; print('pad.py,sha256=' + base64.urlsafe_b64encode(hashlib.sha256(b'RATE = 1\\n').digest()).decode().rstrip('=') + ',9')`;
    const pack = `python3 -c "${record}" > pad-1.0.dist-info/RECORD && python3 -m zipfile -c ../../pad-1.0-py3-none-any.whl *`;
    await project.exec(['sh', '-c', `(cd wheel && ${pack}); rm -r wheel; uv venv -q --offline`]);
    const site = `.venv/lib/${readdirSync(project.path('.venv/lib'))[0]}/site-packages`;
    const accept = ['.venv/bin/python app.py'];
    const status = await turn(project, [
      [
        { accept },
        'uv pip install --offline --link-mode copy ../pad-1.0-py3-none-any.whl',
        { 'app.py': 'import pad\n' },
      ],
      [{ accept }, { 'requirements.txt': 'pad==1.0\n' }],
      [{ accept }, { [`${site}/pad.py`]: 'RATE = 2\n', b: 'b' }],
    ]);
    expect(reasonsOf(status)).toEqual([
      expect.stringMatching(/app.py loads pad/),
      '',
      expect.stringMatching(/site-packages\/pad.py is not as/),
    ]);
  },
);
