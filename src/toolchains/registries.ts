import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { hostsOfUrls } from '../system/bridge/address.ts';
import { attempt } from '../system/errors.ts';
import { readBytes } from '../system/files.ts';
import type { Toolchain } from './toolchain.ts';

const MAX_BYTES = 1024 * 1024;

/** The hosts from which the user's own settings have a toolchain download. */
export function usersRegistries({ packages }: Toolchain, env = process.env): string[] {
  if (!packages) return [];
  const { files, names, replaces, usual } = packages.registries;
  const home = env.HOME || homedir();
  const texts = files(env, { home, config: env.XDG_CONFIG_HOME || join(home, '.config') }).map(
    (path) => path && isAbsolute(path) && attempt(() => new TextDecoder().decode(readBytes(path, MAX_BYTES))),
  );
  const rows = [
    ...Object.entries(env).map((pair) => pair.join('=')),
    ...texts.flatMap((text) => (text || '').split('\n')),
  ];
  const own = rows.filter((row) => names.test(row.trim())).flatMap(hostsOfUrls);
  const isReplaced = rows.some((row) => replaces.test(row)) && !own.some((host) => usual.includes(host));
  return [...new Set([...own, ...(isReplaced ? [] : usual)])];
}
