import type { Snapshot } from '../git/snapshot.ts';
import type { Change } from '../git/trees.ts';
import type { CommandResult } from '../journal/results.ts';
import type { Auditor } from '../workspace/auditor.ts';
import type { Observed } from '../workspace/results/lists.ts';
import type { Adoption } from './adoption.ts';
import type { Agenda } from './agenda.ts';
import type { IgnoredFacts } from './checkout/ignored.ts';
import type { Checkout, CheckoutRun } from './checkout/run.ts';
import type { Finding } from './findings/findings.ts';
import type { Byproducts } from './judge/byproducts.ts';
import type { Pair } from './judge/regression.ts';
import type { ChangedFile } from './judge/test-files.ts';
import type { Waivers } from './judge/waivers.ts';
import type { NewCode } from './new-code/changed.ts';
import type { AuditRules } from './rules.ts';

/** What is known of the audited tree once its commands have run. */
export interface Facts {
  auditor: Auditor;
  rules: AuditRules;
  /** The tree that the results are for. */
  tree: string;
  /** Its changes since the base, and those of them that are an agent's. */
  changes: Change[];
  byAgents: Change[];
  /** The snapshot from before the commands, and the changes among the files that are too large for one. */
  seen: Snapshot;
  oversized: Change[];
  /** What git once ignored and would now add. */
  withheld: string[];

  /** Absent where there is no run. */
  ignored?: IgnoredFacts;
  /** What the commands gave in a clean checkout, if they ran in one. `results` are the working tree's if these fell short. */
  clean?: CheckoutRun & { checkout: Checkout };

  /** Where there is no run, the build runs in the working tree. */
  failedBuild?: CommandResult;

  code: NewCode;
  agenda: Agenda;
  results: CommandResult[];
  /** The same, each check's beside the earlier one that may excuse a failure. */
  pairs: Pair[];
  /** Those that are worse than they may be. */
  regressed: CommandResult[];
  adoption: Adoption;
  byproducts: Byproducts;
  /** The other files that the commands wrote, and those that they wrote on a second run too. */
  written: string[];
  unsettled: string[];

  tests: TestFacts;
}

export interface TestFacts {
  /** All results, each check's beside the checkpoint's. */
  pairs: Pair[];
  /** The checkpoint's results of the earlier `accept` commands that stand in for a check. */
  guarded: Observed[];
  /** The pairs that are none of those commands. */
  own: Pair[];
  /** The commands that can say something of the earlier tests. */
  replayable: Pair[];
  /** The changed files, if any of them may hold tests. */
  files: ChangedFile[];
  /** The paths in which existing tests were edited or removed. */
  edited: string[];
  waivers: Waivers;
}

/** One kind of evidence. `found` is what the stages before it have found. */
export type Stage = (facts: Facts, found: readonly Finding[]) => Finding[] | Promise<Finding[]>;
