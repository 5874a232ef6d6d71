import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Downloads } from '../toolchain.ts';
import { usersCargoHome } from './home.ts';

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
  fs.mkdirSync(home);
  for (const name of kept) fs.symlinkSync(join(theirs, name), join(home, name));
  for (const name of moved) fs.symlinkSync(join(writable, 'cargo', name), join(home, name));
}

export const downloads: Downloads = {
  program: 'cargo',
  forExecutor({ writable, guarded, share }, online) {
    if (!online) return [];
    linkHome(join(guarded, 'cargo'), writable);
    return [share(writable, join(guarded, 'cargo'))];
  },
  forChecks: ({ writable, guarded, share }) =>
    fs.existsSync(join(writable, 'cargo/.package-cache')) ? [share(writable, join(guarded, 'cargo'))] : [],
};
