import { join } from 'node:path';
import { tableOf } from '../../system/table.ts';
import { parseToml } from '../../system/toml.ts';
import { firstIn } from '../place.ts';
import type { Packages } from '../toolchain.ts';

export const packages: Packages = {
  manifests: /(^|\/)Cargo\.toml$/,
  listed(path, text) {
    const manifest = parseToml(text, path);
    return [manifest, manifest.workspace, ...Object.values(tableOf(manifest.target))]
      .flatMap((table) => ['', 'dev-', 'build-'].map((kind) => tableOf(table)[`${kind}dependencies`]))
      .flatMap((table) => Object.keys(tableOf(table)));
  },
  install: ({ dir }) => (firstIn(dir, 'Cargo.toml') ? { dir, run: 'cargo fetch' } : undefined),
  registries: {
    files: (env, { home }) =>
      ['config.toml', 'config'].map((name) => join(env.CARGO_HOME || join(home, '.cargo'), name)),
    names: /^(registry|index|CARGO_REGISTRIES_\w+_INDEX) *=/,
    replaces: /^\s*replace-with *=/,
    usual: ['index.crates.io', 'static.crates.io'],
  },
};
