import { roundList } from '../../journal/state.ts';
import { PRESENT, type RoundReport } from '../../report/round.ts';
import type { RunReport } from '../../report/run.ts';
import { describeRoles } from '../../report/workers.ts';
import { type AuditView, auditView } from './audit-view.ts';
import { Refusal } from './http.ts';
import { type RoundItem, roundItem } from './timeline.ts';

export interface RoundView extends RoundItem, Pick<RoundReport, 'contract' | 'repairs' | 'claim' | 'commit'> {
  /** Who managed, executed and reviewed it, in words. */
  workers: string;
  audit: AuditView | null;
  /** Where its changes can be read from. */
  left: 'saved' | 'present' | null;
  /** Whose unverified work it began on, if any. */
  inherited: string | null;
}

export function roundOf({ rounds }: RunReport, n: number): RoundReport {
  const round = rounds[n - 1];
  if (!round) throw new Refusal(404, `This run has no round ${n}.`);
  return round;
}

export function roundView(run: RunReport, logs: string, n: number): RoundView {
  const round = roundOf(run, n);
  const { contract, repairs, claim, commit, trees, inherited } = round;
  const audit = round.audit && auditView(round.audit, logs, run.rounds.slice(0, n - 1));
  return {
    ...roundItem(round),
    ...{ contract, repairs, claim, commit, audit },
    failing: audit?.failing ?? [],
    workers: describeRoles(round.agents),
    left: trees.end === null ? null : trees.end === PRESENT ? 'present' : 'saved',
    inherited:
      inherited && (inherited.length > 0 ? `from ${roundList(inherited)}, which did not pass` : 'made between rounds'),
  };
}

export function finalAuditView({ finalAudits }: RunReport, logs: string, n: number): AuditView {
  const audit = finalAudits[n - 1];
  if (!audit) throw new Refusal(404, `This run has no final audit ${n}.`);
  return auditView(audit, logs);
}
