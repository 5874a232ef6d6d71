// Every kind of finding is one row in a table of this folder. The row gives its data, its words, and whether it is a
// failure, a flag or a fact.

import { CHECKOUT_FINDINGS } from './checkout.ts';
import { COMMAND_FINDINGS } from './commands.ts';
import { FILE_FINDINGS } from './files.ts';
import { type Judgement, merge } from './judgement.ts';
import { NEW_CODE_FINDINGS } from './new-code.ts';
import { PROTECTION_FINDINGS } from './protection.ts';
import { TEST_FINDINGS } from './tests.ts';

const KINDS = {
  ...COMMAND_FINDINGS,
  ...TEST_FINDINGS,
  ...FILE_FINDINGS,
  ...PROTECTION_FINDINGS,
  ...CHECKOUT_FINDINGS,
  ...NEW_CODE_FINDINGS,
  'flags-settled': (_: { flags: string[] }) => ({}),
};

type Kinds = typeof KINDS;
type DataOf<Row> = Row extends (data: infer Data) => unknown ? Data : never;

export type Finding<Kind extends keyof Kinds = keyof Kinds> = { [K in Kind]: { kind: K } & DataOf<Kinds[K]> }[Kind];

export const judgementOf = (findings: readonly Finding[]): Judgement =>
  merge(...findings.map((finding) => KINDS[finding.kind](finding as never)));

export const hasFailure = (findings: readonly Finding[]): boolean => judgementOf(findings).failures.length > 0;

/** The last finding of a kind. */
export const findingOf = <Kind extends keyof Kinds>(
  findings: readonly Finding[],
  kind: Kind,
): Finding<Kind> | undefined => findings.findLast((finding) => finding.kind === kind) as Finding<Kind> | undefined;
