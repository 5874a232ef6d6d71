import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import { joined } from '../probes/variables.ts';
import type { ScratchCopy } from '../toolchain.ts';

/** An editable install leads to the real tree. The copy's packages must be found first. */
function packageRoots(copy: string, paths: string[]): string[] {
  const roots = paths.flatMap((path) => {
    let folder = dirname(join(copy, path));
    let root: string | undefined;
    for (; folder.length > copy.length; folder = dirname(folder)) {
      if (existsSync(join(folder, '__init__.py'))) root = dirname(folder);
    }
    return root ?? (/^src\/.*\.py$/.test(path) ? join(copy, 'src') : []);
  });
  return [...new Set(roots)];
}

export const copy: ScratchCopy = {
  share(path) {
    if (/^\.(tox|nox|pixi)$/.test(basename(path)) || existsSync(join(path, 'pyvenv.cfg'))) return { linked: [path] };
    return basename(path) === '__pycache__' ? {} : undefined;
  },
  env({ root, paths }) {
    const roots = packageRoots(root, paths);
    return {
      // uv would reinstall the project into the shared environment, pointing it at the copy.
      UV_NO_SYNC: '1',
      ...(roots.length > 0 && { PYTHONPATH: joined(delimiter, ...roots, commandEnv().PYTHONPATH) }),
    };
  },
};
