import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

// This runs before anything else in every hook, so it imports nothing of ours and nothing that is slow to load.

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

function save(cache: string, key: Buffer, script: Script): void {
  const temporary = `${cache}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, Buffer.concat([key, script.createCachedData()]), { flush: true });
    renameSync(temporary, cache);
  } catch {
    // No vault yet, or no room: the next start compiles again.
    rmSync(temporary, { force: true });
  }
}

/** Loads a CommonJS bundle with V8's compiled code from an earlier start, which is most of what a start costs. */
export function loadCached<Exports>(file: string, require: NodeJS.Require): Exports {
  // V8 itself compares only the source's length.
  const { ino, size, ctimeNs } = statSync(file, { bigint: true });
  const key = Buffer.from(`${process.version} ${ino} ${size} ${ctimeNs}\n`);
  const vault = vaultAbove(dirname(file));
  const cache = vault && join(vault, 'code-cache');
  const cachedData = cache ? read(cache, key) : undefined;
  const script = new Script(`(function (require, module) {${readFileSync(file, 'utf8')}\n})`, {
    filename: file,
    cachedData,
  });
  if (cache && (!cachedData || script.cachedDataRejected)) process.once('exit', () => save(cache, key, script));
  const module = { exports: {} as Exports };
  script.runInThisContext()(require, module);
  return module.exports;
}
