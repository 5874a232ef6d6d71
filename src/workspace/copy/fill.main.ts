// Fills a scratch copy from inside the sandbox: an agent can write in that folder, and could lead an unconfined write
// astray. Its argument is the file that holds the plan.

import { spawn, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { linkKind } from '../../system/platform.ts';

export interface Filling {
  root: string;
  copy: string;
  /** Where git finds the index that lists the copy's files. */
  git: { cwd: string; env?: NodeJS.ProcessEnv };
  /** Texts by path, written over the rest. */
  writes: Record<string, string>;
  links: [from: string, to: string][];
  copies: [from: string, to: string][];
  /** What is left out of the copied folders. */
  stale: string[];
}

const { root, copy, git, writes, links, copies, stale }: Filling = JSON.parse(
  fs.readFileSync(process.argv[2] as string, 'utf8'),
);

function withFolder(path: string): string {
  fs.mkdirSync(dirname(path), { recursive: true });
  return path;
}

function link(from: string, to: string): void {
  const kind = linkKind(process.platform, !attempt(() => fs.statSync(from).isFile()));
  if (kind === 'copy') fs.copyFileSync(from, to);
  else fs.symlinkSync(from, to, kind === 'junction' ? kind : undefined);
}

// Tests and task runners may ask git. The copy's repository borrows the real one's objects, and has no way back to it.
const own = join(copy, '.git');
for (const args of [
  ['clone', '--quiet', '--mirror', '--shared', '--template=', '--origin=origin', root, own],
  ['--git-dir', own, 'config', '--remove-section', 'remote.origin'],
  ['--git-dir', own, 'config', 'core.bare', 'false'],
  ['--git-dir', own, 'read-tree', 'HEAD'],
]) {
  spawnSync('git', args, { stdio: 'inherit', env: { ...process.env, GIT_INDEX_FILE: join(own, 'index') } });
}

const filter = (path: string) => !stale.includes(path);
for (const [from, to] of copies) {
  try {
    const mode = fs.constants.COPYFILE_FICLONE;
    fs.cpSync(from, withFolder(to), {
      recursive: true,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      mode,
      filter,
    });
  } catch {
    // A socket cannot be copied, and no test should need one.
  }
}

const checkout = spawn('git', ['checkout-index', '-af', `--prefix=${copy}/`], {
  cwd: git.cwd,
  env: { ...process.env, ...git.env },
  stdio: 'inherit',
});
checkout.on('exit', (code) => {
  if (code !== 0) process.exit(1);
  for (const [path, text] of Object.entries(writes)) fs.writeFileSync(withFolder(path), text);
  for (const [from, to] of links) if (!fs.existsSync(to)) link(from, withFolder(to));
});
