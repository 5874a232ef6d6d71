import type { Excuse } from '../config/contract.ts';
import type { Opened, RecordedEvent } from '../journal/events.ts';
import type { Audit, Base } from '../journal/results.ts';
import { type Round, type Run, unsettledRound } from '../journal/state.ts';
import { carriedFlags, finalRules } from '../loop/decide/rules.ts';
import type { RunStore } from '../project/store.ts';

/** What one commit is made from: a round that passed, or what the final audit passed besides the rounds. */
export interface Work {
  /** The same each time that the journal is read. */
  key: string;
  /** Null for the final audit. */
  round: number | null;
  step: string;
  base: Base;
  audit: Audit;
  flags: string[];
  waivers: Excuse[];
  /** The folder that the waivers were written in. */
  dir: string;
  byproducts: string[];
  startedAt: string;
  endedAt: string;
}

function workOf(entry: RecordedEvent, before: Run, after: Run): Omit<Work, 'key' | 'base' | 'byproducts'> | undefined {
  if (entry.type === 'ended' && entry.verdict === 'pass') {
    const { n, contract, audit, flags, turn, startedAt } = after.round as Round;
    const { step, waivers } = contract;
    return { round: n, step, audit: audit as Audit, flags, waivers, dir: turn.dir, startedAt, endedAt: entry.at };
  }
  if (entry.type !== 'completed') return undefined;
  const audit = before.finalAudit as Audit;
  const { waivers, dir } = finalRules(before);
  if (audit.changed === 0 && waivers.length === 0) return undefined;
  const round = audit.changed > 0 ? unsettledRound(before) : null;
  const step =
    round?.contract.step ?? (audit.changed > 0 ? `Finish: ${before.goal}` : 'Waive tests for the final audit');
  const flags = [...new Set([...carriedFlags(before), ...audit.flags])];
  return { round: null, step, audit, flags, waivers, dir, startedAt: round?.startedAt ?? entry.at, endedAt: entry.at };
}

export interface VerifiedWork {
  run: Run;
  opened: Opened;
  /** What leads to the run's last checkpoint, oldest first. What was rolled back does not. */
  work: Work[];
  /** The last audit that passed it. */
  audit?: Audit;
}

export function verifiedWork(store: RunStore, id: string): VerifiedWork {
  let opened!: Opened;
  const leadingTo = new Map<string, Work[]>();
  let index = 0;
  const run = store.replay(id, (entry, before, after) => {
    index += 1;
    if (entry.type === 'opened') opened = entry;
    if (!before || entry.type === 'rolled-back') return;
    const earlier = leadingTo.get(before.base.commit) ?? [];
    const found = workOf(entry, before, after);
    const work = found && { ...found, key: `e${index}`, base: before.base, byproducts: after.byproducts };
    leadingTo.set(after.base.commit, work ? [...earlier, work] : earlier);
  });
  const work = leadingTo.get(run.base.commit) ?? [];
  return { run, opened, work, audit: (run.status === 'complete' && run.finalAudit) || work.at(-1)?.audit };
}
