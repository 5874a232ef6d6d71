import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { shadow } from '../../git/shadow.ts';
import { stageVariant } from '../../git/versions.ts';
import type { Command, CommandResult } from '../../run/results.ts';
import { supervise } from '../../system/supervised.ts';
import type { Furnishing } from '../../toolchains/probes/furnish.main.ts';
import { installProbes } from '../../toolchains/probes/install.ts';
import { joined } from '../../toolchains/probes/variables.ts';
import type { Auditor } from '../auditor.ts';
import type { Variant } from '../earlier/variant.ts';
import { withCache } from './cache.ts';
import { runCommand } from './command.ts';
import { keepForReuse, reusable } from './reuse.ts';
import { planSharing } from './sharing.ts';
import { recurringFolder, removeTemporary } from './temporary.ts';

/** These would reinstall the project into the shared dependencies, pointing them at the copy. */
const NO_SYNC = { UV_NO_SYNC: '1', npm_config_verify_deps_before_run: 'false' };

async function furnish(
  auditor: Auditor,
  copy: string,
  tree: string,
  { replacements, writes, unbuilt }: Variant,
): Promise<boolean> {
  const { repo, cwd } = auditor.project;
  const papers = mkdtempSync(join(repo.privateDir, 'copy-'));
  try {
    const [index, plan] = [join(papers, 'index'), join(papers, 'plan.json')];
    const sharing = planSharing(repo.root, copy, await stageVariant(repo, index, tree, replacements));
    if (unbuilt) sharing.copies = sharing.copies.filter(([from]) => !statSync(from).isDirectory());
    const furnishing: Furnishing = { copy, git: shadow(repo, { GIT_INDEX_FILE: index }), writes, ...sharing };
    writeFileSync(plan, JSON.stringify(furnishing));
    const argv = auditor.sandbox([process.execPath, join(installProbes(repo.privateDir), 'probes/furnish.cjs'), plan]);
    return (await supervise(argv, { cwd, stdout: 'ignore', stderr: 'ignore' }).process).exitCode === 0;
  } finally {
    rmSync(papers, { recursive: true, force: true });
  }
}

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

export interface Copy {
  tree: string;
  variant: Variant;
  /** The files that matter most in it. */
  paths: string[];
  /** It is a second try, for which the first may not stand in. */
  again?: boolean;
}

/** Runs a command in a fresh copy of `tree`, unless it has run in the same one in this turn. Undefined if no copy could be made. */
export async function runInCopy(auditor: Auditor, command: Command, copy: Copy): Promise<CommandResult | undefined> {
  const key = createHash('sha256')
    .update(JSON.stringify([copy.variant, copy.again ?? false]))
    .digest('hex');
  const earlier = reusable(auditor, copy.tree, command, key);
  if (earlier) return { ...earlier, ...command };
  const result = await runFresh(auditor, command, copy);
  if (result) keepForReuse(auditor, copy.tree, [{ ...result, ...command }], key);
  return result;
}

async function runFresh(
  auditor: Auditor,
  command: Command,
  { tree, variant, paths }: Copy,
): Promise<CommandResult | undefined> {
  const { root, privateDir } = auditor.project.repo;
  const folder = recurringFolder(privateDir, 'copy');
  const copy = join(folder, basename(root));
  try {
    if (!(await furnish(auditor, copy, tree, variant))) return undefined;
    const roots = packageRoots(copy, paths);
    const moved = { ...command, run: command.run.replaceAll(root, () => copy) };
    // In the real `target`, cargo would later take the earlier tests' binaries for fresh.
    return await withCache(privateDir, 'target', (target) =>
      runCommand(auditor, moved, {
        root: copy,
        env: {
          ...NO_SYNC,
          CARGO_TARGET_DIR: target,
          ...(roots[0] && { PYTHONPATH: joined(delimiter, ...roots, process.env.PYTHONPATH) }),
        },
      }),
    );
  } finally {
    removeTemporary(privateDir, folder);
  }
}
