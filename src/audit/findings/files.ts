// Which files changed, and which the snapshot leaves out.

import type { Excuse } from '../../config/contract.ts';
import type { Change } from '../../git/trees.ts';
import type { Command } from '../../journal/results.ts';
import { describeChanges } from '../../report/describe.ts';
import { count, listSome } from '../../system/text.ts';
import type { Diagnostic } from '../../toolchains/diagnostics/format.ts';
import { describeError } from './commands.ts';
import { fact, failure, flag, inFull, localFlag, nameOf } from './judgement.ts';
import { waivedBy } from './protection.ts';

interface Paths {
  paths: string[];
}

const tooLarge = (limit: number) => `over ${limit / 1024 ** 2} MB, so in no snapshot`;

export const FILE_FINDINGS = {
  'nothing-changed': () => failure('nothing changed since the last checkpoint'),
  'already-met': () => flag('nothing changed, and accept passed before the round: its items close as already met'),
  'only-ticked': () => failure('only a checkbox changed, which does none of the work: the item stays open'),
  'outside-scope': ({ paths }: Paths) => failure(`changed outside the scope: ${listSome(paths)}`, inFull(paths, 5)),
  'users-edit-undone': ({ path, waiver }: { path: string; waiver?: Excuse }) =>
    waiver
      ? flag(`${waivedBy(waiver)}: the user's uncommitted edit to ${path} was undone`)
      : failure(`the user's uncommitted edit to ${path} was undone; put it back, as \`from: verified\` does`, {
          waiver: path,
        }),
  /** `name` is the variable's, and absent for a private key. The words must never hold the value. */
  secret({ path, line, name, waiver }: { path: string; line: number; name?: string; waiver?: Excuse }) {
    const what = `${path}:${line} holds ${name ? `the secret value of ${name}` : 'a private key'}`;
    return waiver
      ? flag(`${waivedBy(waiver)}: ${what}`)
      : failure(`${what}; take it out, and have the code read it from the environment`, { waiver: path });
  },
  'silenced-files': ({ comments }: { comments: { path: string; text: string }[] }) =>
    flag(
      `a linter or type checker is turned off for a whole file: ${listSome(comments.map(({ path, text }) => `${path} (${text})`))}`,
      { until: { kind: 'unsilenced', paths: comments.map(({ path }) => path) } },
    ),
  'silenced-errors': ({ command, hidden }: { command: Command; hidden: Diagnostic[] }) =>
    flag(
      `new comments hide ${count(hidden.length, 'error')} from ${nameOf(command)}: ${listSome(hidden.map(describeError), 3)}`,
      { until: { kind: 'unsilenced', paths: [...new Set(hidden.map(({ file }) => file))] } },
    ),
  /** Removing such a file fixes nothing, so this says where it came from. */
  'written-out-of-bounds': ({ paths }: Paths) =>
    flag(`the commands themselves wrote ${listSome(paths)}; a test's files belong in the temporary folder`),
  'kept-changing': ({ paths }: Paths) =>
    failure(
      `files kept changing while the checks ran, so no one tree was checked: ${listSome(paths)}`,
      inFull(paths, 5),
    ),
  byproducts: ({ paths }: Paths) =>
    localFlag(`the commands wrote files that git does not ignore: ${listSome(paths)}`, { kind: 'ignored', paths }),
  oversized: ({ paths, limit }: Paths & { limit: number }) => fact(`${tooLarge(limit)}: ${listSome(paths)}`),
  'oversized-changed': ({ changes, limit }: { changes: Change[]; limit: number }) =>
    flag(
      `${tooLarge(limit)}, and no rollback can undo their change: ${describeChanges(changes, changes.length, (path) => path, 5)}`,
    ),
  unreadable: ({ paths }: Paths) =>
    localFlag(`git cannot read or store these, so they are not in the snapshot: ${listSome(paths)}`),
  withheld: ({ paths }: Paths) =>
    flag(
      `git no longer ignores ${listSome(paths, 10)}: left out of checkpoints and the kit's commits, but \`git add -A\` would add it. Ignore it again, or name it in \`may_change\` if it is to be committed`,
      { until: { kind: 'ignored', paths } },
    ),
  'ignored-let-in': ({ waiver, paths }: Paths & { waiver: Excuse }) =>
    flag(`${waivedBy(waiver)}: git ignored ${listSome(paths)} until now`),
};
