// The version of a build, by which `init` tells a newer installation from an older one: the package's version and the
// time of the commit, as in 0.2.0+20260131235959. The clock plays no part, so one commit always gives the same build.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** `git archive` fills this in, for a source that comes as an archive and so has no `.git`. */
const ARCHIVED = '$Format:%ct$';

function commitSeconds(cwd) {
  if (!existsSync(join(cwd, '.git'))) return Number(ARCHIVED);
  const args = ['log', '-1', '--ignore-missing', '--no-show-signature', '--format=%ct', 'HEAD'];
  return Number(execFileSync('git', args, { cwd, encoding: 'utf8' }));
}

/** A copy of the source that has no commit gives the bare version, which counts as the oldest. */
export function buildVersion(root = '.') {
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const seconds = commitSeconds(root);
  if (!seconds) return version;
  return `${version}+${new Date(seconds * 1000).toISOString().replace(/\D/g, '').slice(0, 14)}`;
}
