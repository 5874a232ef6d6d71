import { join } from 'node:path';
import { firstIn } from '../place.ts';
import type { Packages } from '../toolchain.ts';

export const packages: Packages = {
  manifests: /(^|\/)go\.mod$/,
  listed(_path, text) {
    const required = text.match(/^require *(\([^)]*\)|.*)/gm)?.join('\n') ?? '';
    return [...required.matchAll(/^(?:require)?\s*([\w.~/-]+) v\S+(?!.*\/\/ indirect)\s*(\/\/.*)?$/gm)].map(
      ([, name = '']) => name,
    );
  },
  // Unlike `go mod tidy`, these keep a requirement that no code imports yet.
  install: ({ dir }) => (firstIn(dir, 'go.mod') ? { dir, run: 'go mod download all && go get -t ./...' } : undefined),
  registries: {
    files: (env, { home, config }) => [
      env.GOENV,
      join(config, 'go/env'),
      join(home, 'Library/Application Support/go/env'),
    ],
    names: /^GO(PROXY|SUMDB)=/,
    replaces: /^GOPROXY=./,
    usual: ['proxy.golang.org', 'sum.golang.org'],
  },
};
