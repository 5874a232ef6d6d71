import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { type Policy, readPolicy } from '../config/policy.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { isUnfinished } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { attempt } from '../system/errors.ts';
import { isSettled, sameStamp, statOf } from './disk.ts';

export type Mode = Policy['ledger'];

/** Gives the mode as it is at each call: the pinned policy's while a run is unfinished, and else that in AGENTS.md. */
export function modeReader(project: Project): () => Mode {
  const instructions = join(project.root, LAYOUT.instructions);
  // While the policy cannot be read its last mode holds. With none to go by, no command is rewritten.
  let written: Mode = 'inform';
  let read: { stats: Stats | undefined } | undefined;
  return () => {
    // A damaged journal is the loop's to report.
    const run = attempt(() => project.store.latest()) ?? null;
    if (isUnfinished(run)) return run.policy.ledger;
    const stats = statOf(instructions);
    if (!read || !sameStamp(read.stats, stats)) {
      read = !stats || isSettled(stats, Date.now()) ? { stats } : undefined;
      written = attempt(() => readPolicy(project.root).policy?.ledger) ?? written;
    }
    return written;
  };
}
