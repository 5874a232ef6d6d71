import { join } from 'node:path';
import { firstIn, type Place, upwards } from '../place.ts';
import type { Packages } from '../toolchain.ts';
import { packageManager } from './detect.ts';
import { LOCK_NAMES, rangesIn } from './lock-files.ts';

/** In CI, as which a command runs, pnpm and Yarn would refuse to change the lock file. */
const COMMANDS: Record<string, string> = {
  npm: 'npm install --no-audit --no-fund',
  pnpm: 'pnpm install --no-frozen-lockfile --config.confirm-modules-purge=false',
  yarn: 'YARN_ENABLE_IMMUTABLE_INSTALLS=false YARN_HTTP_PROXY="$http_proxy" YARN_HTTPS_PROXY="$https_proxy" yarn install',
  bun: 'bun install',
};

function install(place: Place) {
  if (!firstIn(place.dir, 'package.json')) return undefined;
  const dir = upwards(place).find((folder) => firstIn(folder, ...LOCK_NAMES)) ?? place.dir;
  return { dir, run: COMMANDS[packageManager(place)] as string };
}

export const packages: Packages = {
  manifests: /(^|\/)package\.json$/,
  listed: (_path, text) => [...rangesIn(JSON.parse(text)).keys()],
  install,
  registries: {
    files: (env, { home, config }) => [
      env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig ?? join(home, '.npmrc'),
      env.NPM_CONFIG_GLOBALCONFIG ?? join(process.execPath, '../../etc/npmrc'),
      ...['.yarnrc', '.yarnrc.yml', '.bunfig.toml'].map((name) => join(home, name)),
      ...['pnpm/rc', 'pnpm/config.yaml'].map((name) => join(config, name)),
    ],
    names: /^"?((p?npm|bun)_config_|yarn_)?(npm_?)?(@[^:]+:)?registry/i,
    replaces: /^"?((p?npm|bun)_config_|yarn_)?(npm_?)?registry/i,
    usual: ['registry.npmjs.org', 'registry.yarnpkg.com'],
  },
};
