import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

// This runs before anything else in every hook, so it imports nothing of ours and nothing that is slow to load.

/** A briefer process has compiled little that is new, and would feel the time that it takes to find out. */
const BRIEF_SECONDS = 0.3;
const GROWTH = 1.05;

/** The kit's folder in the git directory above `folder`, if there is one. Like the scripts, it is no agent's to write. */
function vaultAbove(folder: string): string | undefined {
  const git = join(folder, '.git');
  if (statSync(git, { throwIfNoEntry: false })?.isFile()) return undefined;
  if (existsSync(join(git, 'HEAD'))) return join(git, 'lh');
  return dirname(folder) === folder ? undefined : vaultAbove(dirname(folder));
}

function read(cache: string, key: Buffer): Buffer | undefined {
  try {
    const data = readFileSync(cache);
    return data.subarray(0, key.length).equals(key) ? data.subarray(key.length) : undefined;
  } catch {
    return undefined;
  }
}

function save(cache: string, data: Buffer): void {
  const temporary = `${cache}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, data, { flush: true });
    renameSync(temporary, cache);
  } catch {
    // No folder yet, or no room: the next start compiles again.
    rmSync(temporary, { force: true });
  }
}

/**
 * Loads a CommonJS bundle with V8's compiled code from earlier starts, which is most of what a start costs. That holds
 * only the functions that have run, so each `user` of the bundle has a cache of its own.
 */
export function loadCached<Exports>(file: string, user: string, require: NodeJS.Require): Exports {
  // V8 itself compares only the source's length.
  const { ino, size, ctimeNs } = statSync(file, { bigint: true });
  const key = Buffer.from(`${process.version} ${ino} ${size} ${ctimeNs}\n`);
  const privateDir = vaultAbove(dirname(file));
  const cache = privateDir && join(privateDir, `code-cache-${user}`);
  const cachedData = cache ? read(cache, key) : undefined;
  const script = new Script(`(function (require, module) {${readFileSync(file, 'utf8')}\n})`, {
    filename: file,
    cachedData,
  });
  const cachedBytes = script.cachedDataRejected === false ? (cachedData?.length ?? 0) : 0;
  process.once('exit', () => {
    if (!cache || (cachedBytes > 0 && process.uptime() < BRIEF_SECONDS)) return;
    const data = script.createCachedData();
    if (data.length > cachedBytes * GROWTH) save(cache, Buffer.concat([key, data]));
  });
  const module = { exports: {} as Exports };
  script.runInThisContext()(require, module);
  return module.exports;
}
