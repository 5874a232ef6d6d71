import type { Excuse } from '../run/contract.ts';
import type { Policy } from '../run/policy.ts';
import type { Base, Criterion } from '../run/results.ts';

/** What the working tree is held to. */
export interface Terms {
  base: Base;
  policy: Policy;
  criteria: Criterion[];
  /** The folder that `scope` and `waivers` were written in, from the repository's root. */
  dir: string;
  scope: string[];
  waivers: Excuse[];
  /** Files that the checks are known to write. They are nobody's change. */
  byproducts: string[];
  /** A round must change something; the final audit need not. */
  mustChange: boolean;
}
