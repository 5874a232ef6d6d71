// What a clean checkout gives, and what was done to the files that it lacks or shares.

import type { Excuse } from '../../config/contract.ts';
import type { Dependency } from '../../journal/results.ts';
import { describeResult } from '../../report/describe.ts';
import { clip, listSome, oneLine } from '../../system/text.ts';
import type { Unlocked } from '../../toolchains/toolchain.ts';
import { testEvidence } from '../../workspace/results/excerpts.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { isFailing } from '../../workspace/results/tests.ts';
import type { AuditRules } from '../rules.ts';
import { fact, failure, flag, inFull, nameOf } from './judgement.ts';
import { waivedBy } from './protection.ts';

/** Why a clean checkout is not shown to pass, through no fault of the work. */
export type UncleanCause =
  | { why: 'no-copy' }
  | { why: 'waived'; paths: string[] }
  | { why: 'fails' | 'writes-dependencies'; result: Observed }
  | { why: 'needs-outputs'; result: Observed; paths: string[]; build?: string };

export const UNCLEAN = 'the checks vouch for this folder, and not for a clean checkout';

/** It is flagged once a run. */
export const unclean = ({ run }: AuditRules, cause: UncleanCause) => ({
  kind: 'unclean' as const,
  cause,
  isKnown: run?.flags.some((flag) => flag.includes(UNCLEAN)) ?? false,
});

const resultOf = (result: Observed): string => describeResult({ ...result, reused: undefined, retried: undefined });

function describeCause(cause: UncleanCause): string {
  switch (cause.why) {
    case 'no-copy':
      return 'no copy could be made in the temporary folder';
    case 'waived':
      return `a waiver let the work rest on ${listSome(cause.paths)}, which no commit holds`;
    case 'writes-dependencies':
      return `${nameOf(cause.result)} writes outside its checkout, as into the installed packages, which are read-only from there`;
    case 'needs-outputs':
      return `${nameOf(cause.result)} needs ${listSome(cause.paths, 3)}, which git ignores. Add \`build: ${cause.build ?? 'COMMAND'}\` to the policy`;
    case 'fails': {
      const said = clip(oneLine(cause.result.excerpt), 200);
      return `there ${nameOf(cause.result)} ${resultOf(cause.result)}, whatever the work did${said && `: ${said}`}`;
    }
  }
}

interface CleanFailure {
  result: Observed;
  /** New files that git ignores. */
  missing: string[];
}

const notCommitted = (paths: string[]): string =>
  `Git ignores ${listSome(paths)}, so no commit will hold ${paths.length === 1 ? 'it' : 'them'}. Move what is needed, have a command make it, or stop ignoring it and name it in \`may_change\``;

function wayOn({ missing, outputs, build }: CleanFailure & { outputs: string[]; build?: string }): string {
  if (missing.length > 0) return notCommitted(missing);
  if (outputs.length === 0)
    return 'It rests on something that no commit holds, such as a cache or the path of this folder';
  if (build)
    return `${listSome(outputs)} here is not what \`${build}\` makes of the source. Build, and fix what then fails`;
  return `It needs ${listSome(outputs)}, which git ignores. Have the command build that, or ask the user to set \`build\` in the policy`;
}

const shownBy = ({ list, excerpt, log }: Observed) => ({
  evidence: testEvidence(list.filter(isFailing)) || excerpt,
  log,
});

export const CHECKOUT_FINDINGS = {
  'ran-clean': ({ build }: { build?: string }) =>
    fact(`the commands ran in a clean checkout${build ? `, after \`${clip(oneLine(build), 100)}\`` : ''}`),
  unclean: ({ cause, isKnown }: { cause: UncleanCause; isKnown: boolean }) =>
    isKnown ? {} : flag(`${UNCLEAN}: ${describeCause(cause)}`, { until: { kind: 'clean' } }),
  'fails-clean': (found: CleanFailure & { outputs: string[]; build?: string }) => {
    const { result } = found;
    const how = result.outcome === 'pass' ? 'runs fewer tests' : 'fails';
    return failure(`${nameOf(result, 60)} ${how} in a clean checkout. ${wayOn(found)}`, shownBy(result));
  },
  'build-fails': ({ result, missing }: CleanFailure) =>
    failure(
      `the build (${clip(oneLine(result.run), 120)}) ${resultOf(result)}${missing.length > 0 ? `. ${notCommitted(missing)}` : ''}`,
      shownBy(result),
    ),
  'dependency-edited': ({ paths }: { paths: string[] }) =>
    failure(
      `${listSome(paths, 3)} ${paths.length === 1 ? 'is' : 'are'} not as installed, and a fresh install will lack that change. Undo it, or commit it as a patch that the install applies`,
      inFull(paths, 3),
    ),
  'package-undeclared': ({ name, path }: { name: string; path: string }) =>
    failure(
      `${path} loads ${name}, which was installed here but is in no manifest, so a fresh install will lack it. Add it to the dependencies`,
    ),
  'not-locked': ({ names, manifest, lock, command }: Unlocked & { names: string[] }) =>
    failure(
      `${manifest} asks for ${listSome(names)}, which ${lock} lacks, so an install from the lock file fails. Run \`${command}\``,
    ),
  'new-dependencies': ({ added }: { added: Dependency[] }) =>
    fact(
      `${added.length > 1 ? 'new dependencies' : 'a new dependency'}: ${listSome(
        added.map(({ name }) => clip(name, 80)),
        20,
      )}`,
    ),
  'local-file-changed': ({ path, isGone, waiver }: { path: string; isGone: boolean; waiver?: Excuse }) => {
    const what = `${path}, the user's own ignored file, was ${isGone ? 'removed' : 'changed'}`;
    return waiver
      ? flag(`${waivedBy(waiver)}: ${what}`)
      : failure(`${what}. A contract's \`from: verified\`, or a rollback, brings it back`, { waiver: path });
  },
};
