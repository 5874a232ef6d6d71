// Runs in the sandbox as `share.cjs THEIRS OURS`. It makes OURS a writable home for Gradle with all that the user's own
// holds, and prints the `export` lines that put it to use.
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { printExport } from '../../probes/mirror.ts';

const [theirs = '', ours = ''] = process.argv.slice(2);

function link(from: string, path: string): void {
  mkdirSync(dirname(join(ours, path)), { recursive: true });
  rmSync(join(ours, path), { recursive: true, force: true });
  symlinkSync(from, join(ours, path));
}

/** Gradle writes its locks beside what it has unpacked, so the folders down to `depth` are our own. */
function share(path: string, depth: number): void {
  const from = join(theirs, path);
  if (!existsSync(from)) return;
  if (depth === 0) link(from, path);
  else {
    for (const entry of readdirSync(from, { withFileTypes: true })) {
      if (!/\.(lck|lock|part)$/.test(entry.name)) share(join(path, entry.name), entry.isDirectory() ? depth - 1 : 0);
    }
  }
}

const SHARED = {
  'gradle.properties': 0,
  'init.gradle': 0,
  'init.gradle.kts': 0,
  'init.d': 1,
  jdks: 1,
  'wrapper/dists': 3,
};

for (const [path, depth] of Object.entries(SHARED)) share(path, depth);
link(join(__dirname, 'report.gradle'), 'init.d/lh_probe.gradle');

const { GRADLE_OPTS = '', GRADLE_RO_DEP_CACHE } = process.env;
const hasDownloads = existsSync(join(theirs, 'caches/modules-2'));
const variables = {
  GRADLE_USER_HOME: ours,
  // A daemon would outlive the command, and a cached configuration would hold an earlier command's listeners.
  GRADLE_OPTS: `${GRADLE_OPTS} -Dorg.gradle.daemon=false -Dorg.gradle.configuration-cache=false`,
  ...(hasDownloads && !GRADLE_RO_DEP_CACHE && { GRADLE_RO_DEP_CACHE: join(theirs, 'caches') }),
};
for (const [name, value] of Object.entries(variables)) printExport(name, value);
