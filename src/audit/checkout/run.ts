// Runs commands in a clean checkout: a copy with a tree's files, the dependencies and the user's own local files.

import { createHash } from 'node:crypto';
import type { Replacement } from '../../git/versions.ts';
import type { Command, CommandResult } from '../../journal/results.ts';
import type { WantedLines } from '../../toolchains/formats/coverage.ts';
import type { Auditor } from '../../workspace/auditor.ts';
import type { Overlay } from '../../workspace/copy/overlay.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { Workspace } from '../../workspace/workspace.ts';
import type { Running } from '../commands.ts';
import { runAll } from '../commands.ts';
import { lossesBetween } from '../judge/comparison.ts';
import { regressionIn } from '../judge/regression.ts';

export interface Checkout {
  tree: string;
  /** Where it is to hold another tree's files. */
  replacements?: Replacement[];
  /** The ignored files and folders that it gets. */
  ignored: string[];
  /** Changes whenever what those hold does. */
  version: string;
  /** The files that matter most in it. */
  paths: string[];
  build?: Command;
  /** Test files that it lacks. */
  leftOut?: string[];
}

/** With no results, no copy could be made or its build failed. */
export interface CheckoutRun {
  results?: CommandResult[];
  failedBuild?: CommandResult;
}

class NoCheckout extends Error {
  constructor(readonly failedBuild?: CommandResult) {
    super();
  }
}

export const keyOf = ({ replacements, ignored, version, build, leftOut }: Checkout): string =>
  createHash('sha256')
    .update(JSON.stringify([replacements, ignored, version, build?.run, leftOut]))
    .digest('hex');

/** The copy is made, and built, only if some command has no result from earlier in the turn. */
export async function runInCheckout(
  auditor: Auditor,
  checkout: Checkout,
  commands: Command[],
  running: Running = {},
): Promise<CheckoutRun> {
  const { tree, replacements, ignored, paths, build, leftOut = [] } = checkout;
  const only = { leftOut };
  const overlay: Overlay[] = ['dependencies', 'local-files', 'outputs'];
  using space = Workspace.open(auditor, { tree, overlay, ignored, paths, isEvidence: !replacements });
  space.replace(replacements ?? []);
  let isBuilt = !build;
  const run = async (command: Command, options?: { coverage?: WantedLines }): Promise<CommandResult> => {
    const built = build && !isBuilt ? await space.run(build, { only }) : undefined;
    if (!isBuilt && built?.exitCode !== 0) throw new NoCheckout(built);
    isBuilt = true;
    const result = await space.run(command, { ...options, only });
    if (!result) throw new NoCheckout();
    return result;
  };
  try {
    return { results: await runAll(auditor, commands, { ...running, tree, copy: { key: keyOf(checkout), run } }) };
  } catch (error) {
    if (error instanceof NoCheckout) return { failedBuild: error.failedBuild };
    throw error;
  }
}

/** Whether a result falls short of another for the same command: it fails more, or runs fewer tests. */
export function fallsShort(now: Observed, before: Observed): boolean {
  const { skipped, lost } = lossesBetween(before.list, now.list, () => false);
  return regressionIn({ now, before }, []) !== undefined || skipped.length + lost.length > 0;
}
