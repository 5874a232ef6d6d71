import { createHash } from 'node:crypto';
import type { Command, CommandResult } from '../journal/results.ts';
import type { Auditor } from '../workspace/auditor.ts';
import type { Overlay } from '../workspace/copy/overlay.ts';
import type { Contents, TestSelection } from '../workspace/copy/scratch-copy.ts';
import { keepForReuse, reusable } from '../workspace/results/reuse.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Variant } from './judge/variant.ts';

export interface CopyRun extends Omit<Contents, 'overlay'> {
  variant: Variant;
  /** The outputs are left out, since they may have been built from another version. */
  unbuilt?: boolean;
  only?: TestSelection;
  /** It is a second try, for which the first may not stand in. */
  again?: boolean;
}

/** Runs a command in a fresh copy of a tree, unless it has run in the same one in this turn. Undefined if no copy could be made. */
export async function runInCopy(auditor: Auditor, command: Command, how: CopyRun): Promise<CommandResult | undefined> {
  const { variant, unbuilt = false, only, again = false, ...contents } = how;
  const key = createHash('sha256')
    .update(JSON.stringify([variant, contents.stale, unbuilt, only, again]))
    .digest('hex');
  const earlier = reusable(auditor, contents.tree, command, key);
  if (earlier) return { ...earlier, ...command };

  const inCopy = async (overlay: Overlay[], build?: Command) => {
    using space = Workspace.open(auditor, { ...contents, overlay });
    space.replace(variant.replacements);
    for (const [path, text] of Object.entries(variant.writes)) space.write(path, text);
    const built = build && (await space.run(build, { only }));
    return built && built.outcome !== 'pass' ? 'unbuilt' : await space.run(command, { only });
  };
  const sources: Overlay[] = ['dependencies', 'local-files'];
  // Outputs that were built from the audited files say nothing of this version.
  const built = auditor.build ? await inCopy(sources, auditor.build) : 'unbuilt';
  const result = built === 'unbuilt' ? await inCopy(unbuilt ? sources : [...sources, 'outputs']) : built;
  if (typeof result !== 'object') return undefined;
  keepForReuse(auditor, contents.tree, [{ ...result, ...command }], key);
  return result;
}
