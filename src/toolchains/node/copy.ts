import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { filesIn } from '../place.ts';
import type { ScratchCopy } from '../toolchain.ts';

const CACHE = /^\.(git|cache|tmp|nyc_output|vite(st|-temp)?)$/;

/** One by one, so that a workspace's own packages can lead to the copy's, and the caches among them are left out. */
function packagesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('@') && entry.isDirectory()) return packagesIn(path);
    return CACHE.test(entry.name) ? [] : [path];
  });
}

export const copy: ScratchCopy = {
  share(path) {
    const name = basename(path);
    if (name === 'node_modules') return { linked: packagesIn(path) };
    if (name === 'bower_components' || name === '.yarn') return { linked: [path] };
    return /^\.(nyc_output|vite(st|-temp)?)$/.test(name) ? {} : undefined;
  },
  // pnpm's programs are scripts that set NODE_PATH, and it installs afresh if its own records name another folder.
  bound(path) {
    if (basename(path) !== 'node_modules') return [];
    const records = filesIn(path).filter((name) => name.startsWith('.'));
    return [...records, ...filesIn(join(path, '.bin')).map((name) => join('.bin', name))].map((name) =>
      join(path, name),
    );
  },
  // pnpm would reinstall the project into the shared dependencies, pointing them at the copy.
  env: () => ({ npm_config_verify_deps_before_run: 'false' }),
};
