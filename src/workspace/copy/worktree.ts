// A new worktree gets copies of what git ignores in the user's checkout. Through links, a workspace's packages would
// lead back to the user's code, and an install on either side would change the other.
import * as fs from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { fromRaw, gitRawList } from '../../git/git.ts';
import { withoutMereHolders } from '../../git/listing.ts';
import { attempt, codeOf, messageOf } from '../../system/errors.ts';
import { realPart, resolvesWithin, withRoot } from '../../system/paths.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import { kindOfIgnored, ROOM, relocated, takeRoom } from './overlay.ts';

const MAX_BOUND_BYTES = 1024 * 1024;

async function ignoredIn(root: string): Promise<string[]> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const paths = (await gitRawList(args, { cwd: root })).map(fromRaw);
  return withoutMereHolders(paths).map((path) => join(root, path.replace(/\/$/, '')));
}

/** Not every project ignores its `.venv`. */
async function untrackedDependencies(root: string): Promise<string[]> {
  const paths = await gitRawList(['ls-files', '-z', '--others', '--exclude-standard', '--directory'], { cwd: root });
  const folders = paths.flatMap((raw) => (raw.endsWith('/') ? join(root, fromRaw(raw).slice(0, -1)) : []));
  return folders.filter((folder) => attempt(() => kindOfIgnored(folder)) === 'dependencies');
}

/** Copies a link. One that leads into the user's checkout then leads into the worktree. */
function relink(link: string, source: string, root: string): void {
  const target = fs.readlinkSync(join(source, relative(root, link)));
  const real = resolve(source, relative(root, dirname(link)), target);
  const isOurs = resolvesWithin(source, real);
  const moved = isOurs && isAbsolute(target) ? join(root, relative(source, real)) : isOurs ? target : real;
  fs.rmSync(link, { force: true });
  // Only Windows heeds the type, and needs no privilege for a junction.
  fs.symlinkSync(moved, link, attempt(() => fs.statSync(real).isDirectory()) ? 'junction' : 'file');
}

function rebind(file: string, source: string, root: string): void {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MAX_BOUND_BYTES) return;
  const bytes = fs.readFileSync(file);
  if (bytes.includes(source) && !bytes.includes(0)) fs.writeFileSync(file, withRoot(bytes.toString(), source, root));
}

/** Node's own `cp` awaits several calls for each file, which takes minutes on a busy machine. */
async function copyTree(from: string, source: string, root: string, stopped: AbortSignal): Promise<void> {
  const [stats, to] = [fs.lstatSync(from), join(root, relative(source, from))];
  if (stats.isSymbolicLink()) relink(to, source, root);
  else if (stats.isFile()) {
    fs.rmSync(to, { force: true });
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    // With its old time, so that a build takes the files that git has just written for newer.
    fs.utimesSync(to, stats.atime, stats.mtime);
  } else if (stats.isDirectory() && basename(from) !== '__pycache__') {
    fs.mkdirSync(to, { recursive: true });
    await setImmediate(undefined, { signal: stopped });
    for (const name of fs.readdirSync(from)) await copyTree(join(from, name), source, root, stopped);
  }
}

async function copyInto(path: string, source: string, root: string, stopped: AbortSignal): Promise<void> {
  const copy = join(root, relative(source, path));
  // What is a folder in the user's checkout may be a link in the commit.
  if (!resolvesWithin(root, realPart(fs.lstatSync(path).isDirectory() ? copy : dirname(copy)))) return;
  fs.mkdirSync(dirname(copy), { recursive: true });
  await copyTree(path, source, root, stopped);
  for (const file of TOOLCHAINS.flatMap((toolchain) => toolchain.copy?.bound?.(copy) ?? [])) rebind(file, source, root);
  for (const [file, text] of Object.entries(relocated(path, source, root, false))) {
    if (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile()) fs.writeFileSync(file, text);
  }
}

/** Gives what was left out and may be missed, each with the reason. */
export async function copyDependencies(source: string, root: string, stopped: AbortSignal): Promise<string[]> {
  const room = { ...ROOM };
  const leftOut: string[] = [];
  for (const path of new Set([...(await untrackedDependencies(source)), ...(await ignoredIn(source))])) {
    const name = relative(source, path);
    try {
      const kind = fs.existsSync(join(path, '.git')) ? 'disposable' : kindOfIgnored(path);
      // A build folder knows where its sources are. A package's `dist` is what its workspace imports.
      const isWanted = kind !== 'disposable' && (kind !== 'output' || basename(path) === 'dist');
      if (!isWanted) continue;
      if (kind === 'dependencies' || takeRoom(path, room)) await copyInto(path, source, root, stopped);
      else leftOut.push(`${name} (too large)`);
    } catch (error) {
      if (stopped.aborted || codeOf(error) === 'ENOSPC') throw error;
      leftOut.push(`${name} (${messageOf(error)})`);
    }
  }
  return leftOut;
}
