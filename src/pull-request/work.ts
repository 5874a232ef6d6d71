import type { Excuse } from '../config/contract.ts';
import type { Opened, RecordedEvent } from '../journal/events.ts';
import type { Audit, Base } from '../journal/results.ts';
import { awaitsBranch, type Round, type Run, unsettledRound } from '../journal/state.ts';
import { carriedFlags, finalRules } from '../loop/decide/rules.ts';
import type { RunStore } from '../project/store.ts';

/** The trees before and after. */
export interface Edit {
  from: string;
  to: string;
}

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
  /** What the user changed since the work before it. */
  usersEdits: Edit[];
  startedAt: string;
  endedAt: string;
}

function workOf(
  entry: RecordedEvent,
  before: Run,
  after: Run,
): Omit<Work, 'key' | 'base' | 'byproducts' | 'usersEdits'> | undefined {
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
  /** What the user changed after all of it. */
  usersEdits: Edit[];
  /** The last audit that passed it. */
  audit?: Audit;
}

export function verifiedWork(store: RunStore, id: string): VerifiedWork {
  let opened!: Opened;
  const leadingTo = new Map<string, Pick<VerifiedWork, 'work' | 'usersEdits'>>();
  const upTo = ({ commit }: Base) => leadingTo.get(commit) ?? { work: [], usersEdits: [] };
  let index = 0;
  const run = store.replay(id, (entry, before, after) => {
    index += 1;
    if (entry.type === 'opened') opened = entry;
    if (!before || entry.type === 'rolled-back') return;
    let { work, usersEdits } = upTo(before.base);
    const found = workOf(entry, before, after);
    if (entry.type === 'user-changes') usersEdits = [...usersEdits, { from: before.base.tree, to: after.base.tree }];
    if (found)
      work = [...work, { ...found, key: `e${index}`, base: before.base, byproducts: after.byproducts, usersEdits }];
    leadingTo.set(after.base.commit, { work, usersEdits: found ? [] : usersEdits });
  });
  const { work, usersEdits } = upTo(run.base);
  const hasFinished = run.status === 'complete' || awaitsBranch(run);
  return { run, opened, work, usersEdits, audit: (hasFinished && run.finalAudit) || work.at(-1)?.audit };
}
