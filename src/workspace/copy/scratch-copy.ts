import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fromRaw, toRaw } from '../../git/git.ts';
import { inSnapshotRepo } from '../../git/snapshot-repo.ts';
import { type Replacement, stageVariant } from '../../git/versions.ts';
import type { Command, CommandResult } from '../../journal/results.ts';
import { temporaryName } from '../../system/files.ts';
import { supervise } from '../../system/supervised.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import { installProbes } from '../../toolchains/probes/install.ts';
import type { Auditor } from '../auditor.ts';
import { withCache } from '../cache.ts';
import { runCommand } from '../run/command.ts';
import { recurringFolder, removeTemporary } from '../temporary.ts';
import type { Filling } from './fill.main.ts';
import { type Overlay, planOverlay } from './overlay.ts';

/** What a scratch copy holds. */
export interface Contents {
  tree: string;
  /** The kinds of ignored files that it gets from the working tree. */
  overlay: Overlay[];
  /** The files and folders to choose from, if not all that the working tree holds besides `tree`. */
  ignored?: string[];
  /** Its commands' artifacts are evidence, as those from the working tree are. */
  isEvidence?: boolean;
  /** Ignored files that it does not get all the same, since they were built from another version of a file. */
  stale?: string[];
  /** The files that matter most in it. Their packages come before an installed version of them. */
  paths?: string[];
}

/** Some of a suite's tests. Leaving the other test files out of a copy narrows any runner, behind any script. */
export interface TestSelection {
  leftOut: string[];
}

/**
 * A copy of a tree in the temporary folder. Its files are put there by the first command, and afresh by one that finds
 * them changed, so that nothing built from one version is left for another. One that a killed process leaves is swept
 * away with the other temporary folders.
 */
export class ScratchCopy implements Disposable {
  private readonly replacements: Replacement[] = [];
  private readonly texts = new Map<string, string>();
  private filled?: { folder: string; key: string; root: string; readOnly: string[] };

  constructor(
    private readonly auditor: Auditor,
    private readonly contents: Contents,
  ) {}

  /** Gives files another version that git holds, or removes them. */
  replace(replacements: Replacement[]): void {
    this.replacements.push(...replacements);
  }

  /** A text wins over any version. */
  write(path: string, text: string): void {
    this.texts.set(path, text);
  }

  /** Undefined if no copy could be made. */
  async run(command: Command, { only }: { only?: TestSelection } = {}): Promise<CommandResult | undefined> {
    const { auditor } = this;
    const { repo } = auditor.project;
    const filled = await this.fill(new Set(only?.leftOut));
    if (!filled) return undefined;
    const { root, readOnly } = filled;
    const { paths = [], isEvidence } = this.contents;
    const moved = { ...command, run: command.run.replaceAll(repo.root, () => root) };
    return withCache(repo.privateDir, 'target', (builds) => {
      const variables = TOOLCHAINS.map(({ copy }) => copy?.env?.({ root, paths, builds }));
      return runCommand(isEvidence ? auditor : { ...auditor, keepsArtifacts: false }, moved, {
        root,
        readOnly,
        env: Object.assign({}, ...variables),
      });
    });
  }

  [Symbol.dispose](): void {
    if (this.filled) removeTemporary(this.auditor.project.repo.privateDir, this.filled.folder);
    this.filled = undefined;
  }

  private async fill(leftOut: Set<string>): Promise<typeof this.filled> {
    const replacements = [...this.replacements, ...[...leftOut].map((path) => ({ raw: toRaw(path) }))];
    const texts = [...this.texts].filter(([path]) => !leftOut.has(path));
    const key = JSON.stringify([replacements, texts]);
    if (this.filled?.key === key) return this.filled;
    this[Symbol.dispose]();

    const { repo } = this.auditor.project;
    const folder = recurringFolder(repo.privateDir, 'copy');
    const root = join(folder, basename(repo.root));
    try {
      const readOnly = await fillFolder(this.auditor, root, this.contents, replacements, texts);
      this.filled = readOnly && { folder, key, root, readOnly };
      return this.filled;
    } finally {
      if (!this.filled) removeTemporary(repo.privateDir, folder);
    }
  }
}

/** Gives the folders of installed packages that the copy's links lead into, or undefined if it failed. */
async function fillFolder(
  { project: { repo, cwd }, sandbox }: Auditor,
  copy: string,
  { tree, overlay, ignored, stale = [] }: Contents,
  replacements: Replacement[],
  texts: [path: string, text: string][],
): Promise<string[] | undefined> {
  const folder = temporaryName(join(repo.privateDir, 'copy'));
  mkdirSync(folder, 0o700);
  try {
    const [index, planFile] = [join(folder, 'index'), join(folder, 'plan.json')];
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
    writeFileSync(planFile, JSON.stringify(filling));
    const argv = sandbox([process.execPath, join(installProbes(repo.privateDir), 'fill-copy.cjs'), planFile]);
    const { exitCode } = await supervise(argv, { cwd, stdout: 'ignore', stderr: 'ignore' }).process;
    return exitCode === 0 ? installed : undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
