// A registry on loopback for each package manager. It has the packages `old` and `fresh`, each of which gives its name.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratch } from './scratch.ts';

type Texts = Record<string, string>;
type Served = Record<string, string | Buffer>;

function archive(format: 'tar.gz' | 'zip', files: Texts): Buffer {
  const dir = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  const zip = 'import sys, zipfile\nwith zipfile.ZipFile("out", "w") as z: [z.write(name) for name in sys.argv[1:]]';
  const [program, ...args] = format === 'zip' ? ['python3', '-c', zip] : ['tar', 'czf', 'out'];
  execFileSync(program as string, [...args, ...Object.keys(files)], { cwd: dir });
  return readFileSync(join(dir, 'out'));
}

const PUBLISHERS = {
  npm(name: string, url: string): Served {
    const manifest = { name, version: '1.0.0' };
    const files = {
      'package/package.json': JSON.stringify(manifest),
      'package/index.js': `module.exports = '${name}';`,
    };
    const tarball = archive('tar.gz', files);
    const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
    const path = `/${name}/-/${name}-1.0.0.tgz`;
    const versions = { '1.0.0': { ...manifest, dist: { tarball: url + path, integrity } } };
    const time = { '1.0.0': '2020-01-01T00:00:00.000Z' };
    return {
      [`/${name}`]: JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions, time }),
      [path]: tarball,
    };
  },
  python(name: string): Served {
    const [wheel, info] = [`${name}-1.0-py3-none-any.whl`, `${name}-1.0.dist-info`];
    return {
      [`/${name}/`]: `<a href="/${wheel}">${wheel}</a>`,
      [`/${wheel}`]: archive('zip', {
        [`${name}.py`]: `NAME = '${name}'\n`,
        [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
        [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        [`${info}/RECORD`]: '',
      }),
    };
  },
  cargo(name: string, url: string): Served {
    const crate = archive('tar.gz', {
      [`${name}-1.0.0/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`,
      [`${name}-1.0.0/src/lib.rs`]: `pub const NAME: &str = "${name}";\n`,
    });
    const cksum = createHash('sha256').update(crate).digest('hex');
    const folder = name.length === 3 ? `3/${name[0]}` : `${name.slice(0, 2)}/${name.slice(2, 4)}`;
    return {
      '/config.json': JSON.stringify({ dl: url }),
      [`/${folder}/${name}`]: JSON.stringify({ name, vers: '1.0.0', deps: [], cksum, features: {}, yanked: false }),
      [`/${name}/1.0.0/download`]: crate,
    };
  },
  go(name: string): Served {
    const module = `example.test/${name}`;
    const mod = `module ${module}\n`;
    const source = `package ${name}\nconst Name = "${name}"\n`;
    return {
      [`/${module}/@v/list`]: 'v1.0.0\n',
      [`/${module}/@v/v1.0.0.info`]: '{"Version":"v1.0.0"}',
      [`/${module}/@v/v1.0.0.mod`]: mod,
      [`/${module}/@v/v1.0.0.zip`]: archive('zip', {
        [`${module}@v1.0.0/go.mod`]: mod,
        [`${module}@v1.0.0/a.go`]: source,
      }),
    };
  },
};

export type RegistryKind = keyof typeof PUBLISHERS;

export async function startRegistry(
  kind: RegistryKind,
  host = '127.0.0.1',
): Promise<{ url: string; requests: string[] }> {
  const served: Served = {};
  const requests: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    requests.push(url);
    response.writeHead(url in served ? 200 : 404, url.endsWith('/') ? { 'content-type': 'text/html' } : {});
    response.end(served[url]);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://${host}:${(server.address() as AddressInfo).port}`;
  for (const name of ['old', 'fresh']) Object.assign(served, PUBLISHERS[kind](name, url));
  return { url, requests };
}
