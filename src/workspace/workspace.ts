// Where the auditor's commands run: in the user's working tree, or in a scratch copy of any tree.
//
//   using space = Workspace.open(auditor, { tree, overlay: ['dependencies', 'local-files'] });
//   space.write('src/cart.js', text);
//   const result = await space.run(check, { only: tests });

import type { Command, CommandResult } from '../journal/results.ts';
import type { WantedLines } from '../toolchains/formats/coverage.ts';
import type { Auditor } from './auditor.ts';
import { type Contents, ScratchCopy } from './copy/scratch-copy.ts';
import { runCommand } from './run/command.ts';

export interface Workspace {
  /** Runs a command in the sandbox. Undefined if the workspace could not be set up. */
  run(command: Command, options?: { coverage?: WantedLines }): Promise<CommandResult | undefined>;
}

export const Workspace = {
  /** The user's own files, which are always there. */
  workingTree: (auditor: Auditor) =>
    ({
      run: (command: Command, options?: { coverage?: WantedLines }) => runCommand(auditor, command, options),
    }) satisfies Workspace,

  /** A scratch copy. Declare it with `using`. */
  open: (auditor: Auditor, contents: Contents) => new ScratchCopy(auditor, contents) satisfies Workspace,
};
