import { existsSync, lstatSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import { filesIn, foldersIn } from '../place.ts';
import { joined } from '../probes/variables.ts';
import type { CopySupport } from '../toolchain.ts';

const NOT_A_PACKAGE = /(^|\/)(tests?|docs?|examples?)\//;

const isSourceRoot = (folder: string): boolean => existsSync(folder) && !existsSync(join(folder, '__init__.py'));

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

/** An environment's scripts name its Python, and an editable install names the code. */
function bound(environment: string): string[] {
  if (!existsSync(join(environment, 'pyvenv.cfg'))) return [];
  const within = (folder: string, name = /./) =>
    filesIn(folder).flatMap((file) => (name.test(file) ? join(folder, file) : []));
  const libraries = [
    join(environment, 'Lib'),
    ...foldersIn(join(environment, 'lib')).map((name) => join(environment, 'lib', name)),
  ];
  return [
    ...['bin', 'Scripts'].flatMap((name) => within(join(environment, name))),
    ...libraries.flatMap((library) => within(join(library, 'site-packages'), /\.(pth|egg-link)$|^_+editable.*\.py$/)),
  ];
}

/** In an environment that is outside the repository, linked or committed, editable installs lead to the user's checkout. */
function worktreeEnv(root: string, files: string[]): Record<string, string> {
  const manifests = files.filter(
    (file) => /^([^/]+\/){0,2}(pyproject\.toml|setup\.py)$/.test(file) && !NOT_A_PACKAGE.test(file),
  );
  const folders = manifests.map((file) => join(root, dirname(file)));
  const isTracked = (path: string) => files.some((file) => join(root, dirname(file)) === path);
  const isOwn = (path: string) =>
    existsSync(join(path, 'pyvenv.cfg')) && !lstatSync(path).isSymbolicLink() && !isTracked(path);
  const hasOwn = [root, ...folders].some((folder) =>
    ['.venv', 'venv', 'env'].some((name) => isOwn(join(folder, name))),
  );
  const sources = folders.map((folder) => (isSourceRoot(join(folder, 'src')) ? join(folder, 'src') : folder));
  return hasOwn || sources.length === 0
    ? {}
    : { PYTHONPATH: joined(delimiter, commandEnv().PYTHONPATH, ...new Set(sources)) };
}

export const copy: CopySupport = {
  share(path) {
    if (/^\.(tox|nox|pixi)$/.test(basename(path))) return { linked: [path], isRebuilt: true };
    if (existsSync(join(path, 'pyvenv.cfg'))) return { linked: [path] };
    return basename(path) === '__pycache__' ? {} : undefined;
  },
  bound,
  worktreeEnv,
  env({ root, paths }) {
    const roots = packageRoots(root, paths);
    return {
      // uv would reinstall the project into the shared environment, pointing it at the copy.
      UV_NO_SYNC: '1',
      ...(roots.length > 0 && { PYTHONPATH: joined(delimiter, ...roots, commandEnv().PYTHONPATH) }),
    };
  },
};
