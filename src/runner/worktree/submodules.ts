import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GitError, git } from '../../git/git.ts';
import { resolvesWithin } from '../../system/paths.ts';

/** Each submodule's name, by its path. */
async function namesIn(root: string): Promise<Map<string, string>> {
  const args = ['config', '-z', '--file', '.gitmodules', '--get-regexp', '^submodule\\..*\\.path$'];
  const rows = existsSync(join(root, '.gitmodules')) ? await git(args, { cwd: root, allow: [1, 128] }) : '';
  return new Map(
    [...rows.matchAll(/submodule\.(.*)\.path\n([^\0]*)/g)].map(([, name = '', path = '']) => [path, name]),
  );
}

/**
 * Checks out the submodules that the user's checkout has, from there: no network is needed, and no address that a
 * branch names is asked. Gives the paths of those that could not be had.
 */
export async function fillSubmodules(source: string, root: string): Promise<string[]> {
  const failed: string[] = [];
  for (const [path, name] of await namesIn(root)) {
    const original = join(source, path);
    if (!resolvesWithin(source, original) || !existsSync(join(original, '.git'))) continue;
    const settings = {
      [`submodule.${name}.url`]: original,
      [`submodule.${name}.active`]: 'true',
      'protocol.file.allow': 'always',
    };
    const env = Object.entries(settings).flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]);
    try {
      await git(['submodule', '--quiet', 'update', '--checkout', '--no-fetch', '--', path], {
        cwd: root,
        env: { ...Object.fromEntries(env), GIT_CONFIG_COUNT: `${env.length / 2}`, GIT_LITERAL_PATHSPECS: '1' },
      });
      failed.push(...(await fillSubmodules(original, join(root, path))).map((inner) => `${path}/${inner}`));
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      failed.push(path);
    }
  }
  return failed;
}
