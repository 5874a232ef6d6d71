import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fromRaw } from '../../git/git.ts';
import { shadow } from '../../git/shadow.ts';
import { stageVariant } from '../../git/versions.ts';
import type { Command, CommandResult } from '../../journal/results.ts';
import { temporaryName } from '../../system/files.ts';
import { supervise } from '../../system/supervised.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import type { Furnishing } from '../../toolchains/probes/furnish.main.ts';
import { installProbes } from '../../toolchains/probes/install.ts';
import type { Auditor } from '../../workspace/auditor.ts';
import { withCache } from '../../workspace/cache.ts';
import { planSharing } from '../../workspace/copy/overlay.ts';
import { keepForReuse, reusable } from '../../workspace/results/reuse.ts';
import { runCommand } from '../../workspace/run/command.ts';
import { recurringFolder, removeTemporary } from '../../workspace/temporary.ts';
import type { Variant } from '../judge/variant.ts';

async function furnish(
  auditor: Auditor,
  copy: string,
  tree: string,
  { replacements, writes, unbuilt, stale = [] }: Variant,
): Promise<boolean> {
  const { repo, cwd } = auditor.project;
  const folder = temporaryName(join(repo.privateDir, 'copy'));
  mkdirSync(folder, 0o700);
  try {
    const [index, plan] = [join(folder, 'index'), join(folder, 'plan.json')];
    const sharing = planSharing(repo.root, copy, await stageVariant(repo, index, tree, replacements), unbuilt);
    for (const { raw } of replacements) delete sharing.writes[join(copy, fromRaw(raw))];
    for (const [path, text] of Object.entries(writes)) sharing.writes[join(copy, path)] = text;
    const furnishing: Furnishing = {
      root: repo.root,
      copy,
      git: shadow(repo, { GIT_INDEX_FILE: index }),
      stale: stale.map((path) => join(repo.root, path)),
      ...sharing,
    };
    writeFileSync(plan, JSON.stringify(furnishing));
    const argv = auditor.sandbox([process.execPath, join(installProbes(repo.privateDir), 'probes/furnish.cjs'), plan]);
    return (await supervise(argv, { cwd, stdout: 'ignore', stderr: 'ignore' }).process).exitCode === 0;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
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
    const moved = { ...command, run: command.run.replaceAll(root, () => copy) };
    return await withCache(privateDir, 'target', (builds) => {
      const variables = TOOLCHAINS.map((toolchain) => toolchain.copy?.env?.({ root: copy, paths, builds }));
      return runCommand(auditor, moved, { root: copy, env: Object.assign({}, ...variables) });
    });
  } finally {
    removeTemporary(privateDir, folder);
  }
}
