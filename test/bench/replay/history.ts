// Reads the commits to replay. Nothing here writes to the repository.
import { execFileSync } from 'node:child_process';

export interface Change {
  path: string;
  status: 'added' | 'modified' | 'deleted';
}

export interface Commit {
  id: string;
  parent: string;
  subject: string;
  changes: Change[];
}

export function git(cwd: string, args: string[], env: Record<string, string> = {}): string {
  const options = { cwd, env: { ...process.env, GIT_OPTIONAL_LOCKS: '0', ...env }, maxBuffer: 2 ** 30 };
  return execFileSync('git', ['-c', 'core.hooksPath=/dev/null', ...args], {
    ...options,
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

/** A file's text at a commit, or nothing if it is not there. */
export function textAt(repo: string, commit: string, path: string): string {
  try {
    return git(repo, ['cat-file', 'blob', `${commit}:${path}`]);
  } catch {
    return '';
  }
}

/** The sandbox lets no executor write to these. */
const READ_ONLY = /^\.(codex|agents|aws)\//;

function changesOf(repo: string, parent: string, id: string): Change[] {
  const listing = git(repo, ['diff-tree', '-r', '-z', '--name-status', '--ignore-submodules', parent, id]);
  return [...listing.matchAll(/(\w)\0([^\0]+)\0/g)]
    .map(
      ([, letter, path = '']): Change => ({
        path,
        status: letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified',
      }),
    )
    .filter(({ path }) => !READ_ONLY.test(path));
}

/** Up to `count` first-parent commits that end at `to`, oldest first. A commit with no parent can only be a baseline. */
export function commitsOf(repo: string, to: string, count: number): Commit[] {
  const log = git(repo, [
    'log',
    '--first-parent',
    '--no-show-signature',
    '-z',
    `-n${count}`,
    '--format=%H%n%P%n%s',
    '--end-of-options',
    to,
    '--',
  ]);
  return log
    .split('\0')
    .reverse()
    .flatMap((entry) => {
      const [id = '', parents = '', subject = ''] = entry.split('\n');
      const [parent] = parents.split(' ');
      return parent ? [{ id, parent, subject: subject || id, changes: changesOf(repo, parent, id) }] : [];
    });
}
