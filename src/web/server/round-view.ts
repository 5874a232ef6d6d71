import { type Round, roundList } from '../../journal/state.ts';
import { usageOf } from '../../journal/usage.ts';
import { workersOf } from '../../journal/workers.ts';
import type { Project } from '../../project/project.ts';
import type { History } from '../../project/store.ts';
import { PRESENT, treesOf } from '../../recovery/round-trees.ts';
import { describeRoles } from '../../report/workers.ts';
import { auditView } from './audit-view.ts';
import { Refusal } from './refusal.ts';
import { roundItem } from './timeline.ts';
import type { AuditView, RoundView } from './views.ts';

export function roundOf({ rounds }: History, n: number): Round {
  const round = rounds[n - 1];
  if (!round) throw new Refusal(404, `This run has no round ${n}.`);
  return round;
}

/** An audit leaves out what the checks themselves wrote, so it knows best. */
const beganOnOtherWork = ({ audit, tree, base }: Round): boolean =>
  audit ? audit.own !== undefined : tree !== undefined && tree !== base.tree;

function whoseWork({ rounds }: History, round: Round): string | null {
  const authors: number[] = [];
  for (let at = round; beganOnOtherWork(at); ) {
    const before = rounds[at.n - 2];
    if (!before || before.verdict === 'pass') break;
    if (before.verdict !== 'reported' && !before.rolledBack) authors.unshift(before.n);
    at = before;
  }
  if (authors.length > 0) return `from ${roundList(authors)}, which did not pass`;
  return beganOnOtherWork(round) ? 'made between rounds' : null;
}

export function roundView(project: Project, history: History, n: number): RoundView {
  const round = roundOf(history, n);
  const earlier = history.rounds.slice(0, n - 1);
  const audit = round.audit ? auditView(round.audit, project.store.logs(history.run.id), earlier) : null;
  const { end } = treesOf(project, history, round);
  return {
    ...roundItem(round, usageOf(history.entries).round(n)),
    workers: describeRoles(workersOf(history).round(n)),
    of: history.rounds.length,
    contract: round.contract,
    repairs: round.repairs,
    claim: round.claim ?? null,
    ...{ audit, failing: audit?.failing ?? [] },
    commit: round.saved?.commit ?? null,
    left: end === null ? null : end === PRESENT ? 'present' : 'saved',
    inherited: whoseWork(history, round),
  };
}

export function finalAuditView({ store }: Project, { run, entries }: History, n: number): AuditView {
  const entry = entries.filter((one) => one.type === 'final-audit')[n - 1];
  if (!entry) throw new Refusal(404, `This run has no final audit ${n}.`);
  return auditView(entry.audit, store.logs(run.id));
}
