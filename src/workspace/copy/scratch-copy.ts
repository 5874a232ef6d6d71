import { basename, join } from 'node:path';
import { toRaw } from '../../git/git.ts';
import type { Replacement } from '../../git/versions.ts';
import type { Command, CommandResult } from '../../journal/results.ts';
import type { WantedLines } from '../../toolchains/formats/coverage.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import type { Auditor } from '../auditor.ts';
import { withCache } from '../cache.ts';
import { runCommand } from '../run/command.ts';
import { recurringFolder, removeTemporary } from '../temporary.ts';
import type { Changing } from './change.main.ts';
import type { CopiedFiles } from './fill.ts';
import { changeFolder, fillFolder } from './fill.ts';

/** What a scratch copy holds. */
export interface Contents extends CopiedFiles {
  /** Its commands' artifacts are evidence, as those from the working tree are. */
  isEvidence?: boolean;
  /** The files that matter most in it. Their packages come before an installed version of them. */
  paths?: string[];
  /**
   * It is for code that was broken on purpose. Its files change in place, so that a build is not repeated in full, and
   * its commands cannot write in the working tree.
   */
  forMutants?: boolean;
}

/** Some of a suite's tests. Leaving the other test files out of a copy narrows any runner, behind any script. */
export interface TestSelection {
  leftOut: string[];
}

interface Filled {
  folder: string;
  root: string;
  readOnly: string[];
  /** What it holds. */
  key: string;
  texts: Map<string, string>;
  leftOut: Set<string>;
}

/**
 * A copy of a tree in the temporary folder. Its files are put there by the first command, and afresh by one that finds
 * them changed, so that nothing built from one version is left for another. One that a killed process leaves is swept
 * away with the other temporary folders.
 */
export class ScratchCopy implements Disposable {
  private readonly replacements: Replacement[] = [];
  private readonly texts = new Map<string, string>();
  private filled?: Filled;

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
  async run(
    command: Command,
    { only, coverage }: { only?: TestSelection; coverage?: WantedLines } = {},
  ): Promise<CommandResult | undefined> {
    const { auditor } = this;
    const { repo } = auditor.project;
    const leftOut = new Set(only?.leftOut);
    const filled = await (this.contents.forMutants ? this.change(leftOut) : this.fill(leftOut));
    if (!filled) return undefined;
    const { root, readOnly } = filled;
    const { paths = [], isEvidence } = this.contents;
    const moved = { ...command, run: command.run.replaceAll(repo.root, () => root) };
    return withCache(repo.privateDir, 'target', (builds) => {
      const variables = TOOLCHAINS.map(({ copy }) => copy?.env?.({ root, paths, builds }));
      const copy = { root, readOnly, env: Object.assign({}, ...variables) };
      return runCommand(isEvidence ? auditor : { ...auditor, keepsArtifacts: false }, moved, { copy, coverage });
    });
  }

  [Symbol.dispose](): void {
    if (this.filled) removeTemporary(this.auditor.project.repo.privateDir, this.filled.folder);
    this.filled = undefined;
  }

  private async change(leftOut: Set<string>): Promise<Filled | undefined> {
    const filled = this.filled ?? (await this.fill(new Set()));
    if (!filled) return undefined;
    const [inCopy, aside] = [
      (path: string) => join(filled.root, path),
      (path: string) => join(`${filled.root}.aside`, path),
    ];
    const beyond = (some: Set<string>, others: Set<string>) => [...some].filter((path) => !others.has(path));
    const changing: Changing = {
      moves: [
        ...beyond(leftOut, filled.leftOut).map((path): [string, string] => [inCopy(path), aside(path)]),
        ...beyond(filled.leftOut, leftOut).map((path): [string, string] => [aside(path), inCopy(path)]),
      ],
      writes: [...this.texts].flatMap(([path, text]) =>
        filled.texts.get(path) === text ? [] : [[inCopy(path), text] as [string, string]],
      ),
    };
    if (!(await changeFolder(this.auditor, changing))) this[Symbol.dispose]();
    else this.filled = { ...filled, texts: new Map(this.texts), leftOut, readOnly: [this.auditor.project.repo.root] };
    return this.filled;
  }

  private async fill(leftOut: Set<string>): Promise<Filled | undefined> {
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
      this.filled = readOnly && { folder, key, root, readOnly, texts: new Map(texts), leftOut };
      return this.filled;
    } finally {
      if (!this.filled) removeTemporary(repo.privateDir, folder);
    }
  }
}
