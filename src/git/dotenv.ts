import { join } from 'node:path';
import { writeAtomic } from '../system/files.ts';
import { git } from './git.ts';
import { securePrivateFolder } from './private-folder.ts';
import type { Repository } from './repository.ts';

const NAMES = ['.env', '.env[.-]*', '*.env', '.envrc', '.dev.vars'];
const SAMPLE = /\.(example|sample|template|dist)$/;

export const isDotenv = (path: string): boolean => /(^|\/)(\.env([.-][^/]*|rc)?|[^/]*\.env|\.dev\.vars)$/.test(path);

export const dotenvList = ({ privateDir }: Repository): string => join(privateDir, 'dotenv.json');

/**
 * Call it before a program runs whose output is stored. It lists the untracked dotenv files outside ignored folders,
 * whether or not a rule still ignores them, so that every process can mask their values without a search.
 */
export async function prepareForSecrets(repo: Repository): Promise<void> {
  securePrivateFolder(repo);
  // A folder named `.env` is a Python environment.
  const rules = NAMES.flatMap((name) => [`--exclude=!${name}`, `--exclude=${name}/`]);
  const which = ['--others', '--exclude-standard', ...rules, '--', ...NAMES.map((name) => `:(glob)**/${name}`)];
  const names = (await git(['ls-files', '-z', ...which], { cwd: repo.root })).split('\0');
  const paths = names.filter((name) => name && !SAMPLE.test(name)).map((name) => join(repo.root, name));
  writeAtomic(dotenvList(repo), JSON.stringify(paths));
}
