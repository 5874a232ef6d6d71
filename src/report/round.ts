import type { RecordedEvent } from '../journal/events.ts';
import type { History } from '../journal/history.ts';
import type { Round } from '../journal/state.ts';
import { type AuditReport, auditReport } from './audit.ts';
import type { ItemReport } from './plan.ts';
import type { Usage } from './usage.ts';
import type { Workers } from './workers.ts';

/** What a round's own state tells, with no look at the rest of the journal. */
export interface RoundFacts
  extends Pick<
    Round,
    'n' | 'contract' | 'accept' | 'verdict' | 'reasons' | 'flags' | 'repairs' | 'startedAt' | 'endedAt'
  > {
  step: string;
  /** A round that the user took back keeps its verdict, and counts for nothing. */
  countsAs: 'running' | 'passed' | 'not-passed' | 'investigation' | 'rolled-back';
  auditing: boolean;
  audit: AuditReport | null;
  /** For a PASS, what it showed. */
  outcome: string | null;
  /** The plan's items that its contract said it would finish. */
  closes: string[];
  /** Commands that became checks with this round. */
  adopted: string[];
  /** The executor's last message. For an investigation, its answer. */
  claim: string | null;
  /** What it left: a checkpoint if it passed, else the attempt. */
  commit: string | null;
}

const COUNTS_AS = {
  running: 'running',
  pass: 'passed',
  fail: 'not-passed',
  blocked: 'not-passed',
  interrupted: 'not-passed',
  reported: 'investigation',
} as const;

export function roundFacts(round: Round): RoundFacts {
  const { n, contract, accept, verdict, reasons, flags, repairs, startedAt, endedAt } = round;
  const audit = round.audit ? auditReport(round.audit) : null;
  const passed = verdict === 'pass';
  return {
    ...{ n, contract, accept, verdict, reasons, flags, repairs, startedAt, endedAt, audit },
    step: contract.step,
    countsAs: round.rolledBack ? 'rolled-back' : COUNTS_AS[verdict],
    auditing: round.auditor !== null,
    outcome: passed && audit ? audit.outcome : null,
    closes: round.closes ?? [],
    adopted: (passed && round.audit?.handover?.adopted.map(({ run }) => run)) || [],
    claim: round.claim ?? null,
    commit: round.saved?.commit ?? null,
  };
}

/** Stands for the working tree as it is now. */
export const PRESENT = 'present';

export interface RoundReport extends RoundFacts {
  usage: Usage;
  agents: Workers;
  /** The plan's items that it has closed, and that still are. */
  closed: Pick<ItemReport, 'id' | 'text'>[];
  /** What its changes lie between. */
  trees: {
    /** The checkpoint before it. */
    base: string;
    /** What its executor was given: the base, with any unverified work from before. */
    start: string;
    /** What it left, which may be `PRESENT` as of its end; null if that was never saved. */
    end: string | null;
  };
  /** The rounds whose unverified work it began on. Empty for work made between rounds, and null if there was none. */
  inherited: number[] | null;
}

/** Only the worktree's latest run can have left the files as they are now. */
export function treesOf({ entries }: History, round: Round, isLatestRun: boolean): RoundReport['trees'] {
  const end = round.saved?.tree ?? treeAfter(entries, round.n, isLatestRun ? PRESENT : null);
  return { base: round.base.tree, start: round.tree ?? round.base.tree, end };
}

/** A round that is cut short saves no tree, since its executor may still be editing. The next tree on record is its. */
function treeAfter(entries: RecordedEvent[], n: number, otherwise: string | null): string | null {
  const ended = entries.findIndex((entry) => entry.type === 'ended' && entry.n === n);
  for (const entry of ended < 0 ? [] : entries.slice(ended)) {
    if (entry.type === 'started' || entry.type === 'user-changes') return null;
    const tree = treeIn(entry);
    if (tree) return tree;
  }
  return otherwise;
}

function treeIn(entry: RecordedEvent): string | undefined {
  switch (entry.type) {
    case 'turn-ended':
      return entry.left?.tree;
    case 'sealed':
      return entry.seal.tree;
    case 'rolled-back':
      return entry.saved.tree;
    case 'final-audit':
      return entry.audit.tree;
    default:
      return undefined;
  }
}

/** An audit leaves out what the checks themselves wrote, so it knows best. */
const beganOnOtherWork = ({ audit, tree, base }: Round): boolean =>
  audit ? audit.own !== undefined : tree !== undefined && tree !== base.tree;

export function inheritedBy({ rounds }: History, round: Round): RoundReport['inherited'] {
  if (!beganOnOtherWork(round)) return null;
  const authors: number[] = [];
  for (let later = round; beganOnOtherWork(later); ) {
    const before = rounds[later.n - 2];
    if (!before || before.verdict === 'pass') break;
    if (before.verdict !== 'reported' && !before.rolledBack) authors.unshift(before.n);
    later = before;
  }
  return authors;
}
