import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import type { Downloads } from '../toolchain.ts';

export const usersCargoHome = (): string => commandEnv().CARGO_HOME || join(homedir(), '.cargo');

/** Node 20's `node --test` walks into `.git` and follows links. Like other runners, it passes over `node_modules`. */
const homeIn = (guarded: string): string => join(guarded, 'node_modules/cargo');

/**
 * A home for Cargo that is the user's but for its downloads. It is where no agent can write, since a config there
 * decides what `cargo test` runs.
 */
function linkHome(home: string, writable: string): void {
  const theirs = usersCargoHome();
  const moved = ['registry', 'git', '.package-cache', '.package-cache-mutate'];
  const kept = ['config.toml', 'config', 'credentials.toml', 'credentials', 'bin'].filter((name) =>
    fs.existsSync(join(theirs, name)),
  );
  fs.rmSync(home, { recursive: true, force: true });
  fs.mkdirSync(home, { recursive: true });
  for (const name of kept) fs.symlinkSync(join(theirs, name), join(home, name));
  for (const name of moved) fs.symlinkSync(join(writable, 'cargo', name), join(home, name));
}

export const downloads: Downloads = {
  program: 'cargo',
  forExecutor({ writable, guarded, share }, online) {
    if (!online) return [];
    linkHome(homeIn(guarded), writable);
    return [share(writable, homeIn(guarded))];
  },
  forChecks({ writable, guarded, share }) {
    if (!fs.existsSync(join(writable, 'cargo/.package-cache'))) return [];
    if (!fs.existsSync(homeIn(guarded))) linkHome(homeIn(guarded), writable);
    return [share(writable, homeIn(guarded))];
  },
};
