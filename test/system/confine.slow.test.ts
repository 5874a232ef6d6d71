import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { confined } from '../../src/system/confine.ts';
import { onPath } from '../../src/system/search-path.ts';
import { scratch } from '../support/scratch.ts';

function place(platform, network = false) {
  const top = scratch();
  const at = (name) => join(top, name);
  for (const name of ['work/deep/guarded/file', 'work/secret', 'private/key', 'private/shown/file']) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), 'text');
  }
  const confinement = {
    writable: [at('work')],
    readOnly: [at('work/deep/guarded')],
    hidden: [at('work/secret'), at('private')],
    shown: [at('private/shown')],
    network,
  };
  const run = (...argv) => {
    const [file, ...args] = confined(confinement, argv, platform);
    return promisify(execFile)(file, args, { cwd: at('work') });
  };
  const works = (...argv) =>
    run(...argv).then(
      () => true,
      () => false,
    );
  return { at, run, works };
}

async function listening(...where) {
  const server = createServer((socket) => socket.end());
  await once(server.listen(...where), 'listening');
  onTestFinished(() => void server.close());
  return server.address();
}

const connects = (target) => [process.execPath, '-e', `require('net').connect(${JSON.stringify(target)}).resume()`];

// `srt` is for macOS, but takes the same settings on Linux.
for (const [platform, program] of [
  ['linux', 'bwrap'],
  ['darwin', 'srt'],
]) {
  describe.skipIf(!onPath(program))(`a command under ${program}`, () => {
    test('keeps its arguments and its exit code', async () => {
      const { run } = place(platform);
      const odd = `it's "$HOME" %s \\n; *`;
      expect((await run('printf', '%s', odd)).stdout).toBe(odd);
      await expect(run('sh', '-c', 'exit 7')).rejects.toMatchObject({ code: 7 });
    });

    test('writes and reads only what it was given', async () => {
      const { at, run } = place(platform);
      const tries =
        'touch new ../above deep/guarded/new; mv deep moved; grep -ls text secret ../private/key ../private/shown/file; :';
      expect((await run('sh', '-c', tries)).stdout).toBe('../private/shown/file\n');
      const made = ['work/new', 'above', 'work/deep/guarded/new', 'work/moved'];
      expect(made.filter((name) => existsSync(at(name)))).toEqual(['work/new']);
      expect(readFileSync(at('work/secret'), 'utf8')).toBe('text');
    });

    test("has a loopback and pipes of its own, and reaches none of the machine's sockets", async () => {
      const { at, works } = place(platform);
      const { port } = await listening(0, '127.0.0.1');
      const own = `const net = require('net'), s = net.createServer((c) => c.end(() => s.close())).listen(0, '127.0.0.1', () =>
        net.connect(s.address().port, '127.0.0.1').resume()); require('child_process').execSync('true');`;
      expect(await works(process.execPath, '-e', own)).toBe(true);
      expect(await works(...connects({ port, host: '127.0.0.1' }))).toBe(false);
      expect(await works(...connects({ path: await listening(at('work/socket')) }))).toBe(false);
    });
  });
}

test.skipIf(!onPath('bwrap'))('with the network open, a command reaches a server outside its sandbox', async () => {
  const { port } = await listening(0, '127.0.0.1');
  expect(await place('linux', true).works(...connects({ port, host: '127.0.0.1' }))).toBe(true);
});

test.skipIf(!onPath('srt'))('`srt` takes the settings that open hosts and the loopback on macOS', async () => {
  const reach = { network: true, loopback: true, domains: ['*.shop.test', 'shop.test:8080'] };
  const [file, ...args] = confined(
    { writable: [], readOnly: [], hidden: [], shown: [], ...reach },
    ['echo', 'in'],
    'darwin',
  );
  const settings = Buffer.from(
    args[2]
      .split('\\')
      .slice(1)
      .map((octal) => Number.parseInt(octal, 8)),
  );
  expect(JSON.parse(settings).network).toMatchObject({ allowLocalBinding: true, allowedDomains: reach.domains });
  expect((await promisify(execFile)(file, args, { cwd: scratch() })).stdout).toBe('in\n');
});
