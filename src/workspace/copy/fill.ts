// Has sandboxed programs put a scratch copy's files in place.

import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromRaw } from '../../git/git.ts';
import { inSnapshotRepo } from '../../git/snapshot-repo.ts';
import type { Replacement } from '../../git/versions.ts';
import { stageVariant } from '../../git/versions.ts';
import { temporaryName } from '../../system/files.ts';
import { supervise } from '../../system/supervised.ts';
import { installProbes } from '../../toolchains/probes/install.ts';
import type { Auditor } from '../auditor.ts';
import type { Changing } from './change.main.ts';
import type { Filling } from './fill.main.ts';
import type { Overlay } from './overlay.ts';
import { planOverlay } from './overlay.ts';

export interface CopiedFiles {
  tree: string;
  /** The kinds of ignored files that it gets from the working tree. */
  overlay: Overlay[];
  /** The files and folders to choose from, if not all that the working tree holds besides `tree`. */
  ignored?: string[];
  /** Ignored files that it does not get all the same, since they were built from another version of a file. */
  stale?: string[];
}

type Text = [path: string, text: string];

async function withPlanFolder<T>({ project }: Auditor, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = temporaryName(join(project.repo.privateDir, 'copy'));
  mkdirSync(folder, 0o700);
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function carryOut(
  { project: { repo, cwd }, sandbox }: Auditor,
  script: string,
  folder: string,
  plan: object,
): Promise<boolean> {
  const planFile = join(folder, 'plan.json');
  writeFileSync(planFile, JSON.stringify(plan));
  const argv = sandbox([process.execPath, join(installProbes(repo.privateDir), script), planFile]);
  return (await supervise(argv, { cwd, stdout: 'ignore', stderr: 'ignore' }).process).exitCode === 0;
}

/** Gives the folders of installed packages that the copy's links lead into, or undefined if it failed. */
export function fillFolder(
  auditor: Auditor,
  copy: string,
  { tree, overlay, ignored, stale = [] }: CopiedFiles,
  replacements: Replacement[],
  texts: Text[],
): Promise<string[] | undefined> {
  const { repo } = auditor.project;
  return withPlanFolder(auditor, async (folder) => {
    const index = join(folder, 'index');
    const besides = await stageVariant(repo, index, tree, replacements);
    const { installed, ...plan } = planOverlay(repo.root, copy, ignored ?? besides, overlay);
    for (const { raw } of replacements) delete plan.writes[join(copy, fromRaw(raw))];
    for (const [path, text] of texts) plan.writes[join(copy, path)] = text;
    const filling: Filling = {
      root: repo.root,
      copy,
      git: inSnapshotRepo(repo, { GIT_INDEX_FILE: index }),
      stale: stale.map((path) => join(repo.root, path)),
      ...plan,
    };
    return (await carryOut(auditor, 'fill-copy.cjs', folder, filling)) ? installed : undefined;
  });
}

/** Gives whether it worked. */
export async function changeFolder(auditor: Auditor, changing: Changing): Promise<boolean> {
  if (changing.moves.length + changing.writes.length === 0) return true;
  return withPlanFolder(auditor, (folder) => carryOut(auditor, 'change-copy.cjs', folder, changing));
}
