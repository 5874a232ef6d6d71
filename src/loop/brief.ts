import { type Brief, executorBrief } from '../../templates/executor.ts';
import { evidenceOf } from '../../templates/manager.ts';
import { itemsToClose } from '../../templates/plan.ts';
import { setback } from '../../templates/recap.ts';
import { checksOf, type Round, type Run } from '../journal/state.ts';
import { clip, lines } from '../system/text.ts';
import { MAX_ANSWER_BYTES } from './decide/investigation.ts';

/** Why a round did not pass, for a model. */
export function shortfallOf(round: Round, logs: string, budget?: number): string {
  if (round.verdict === 'fail' && round.audit) return evidenceOf(round.audit.failures, logs, budget);
  return lines(...round.reasons.map((reason) => `- ${clip(reason, 600)}`));
}

export function setbackOf(round: Round | null, logs: string): string | undefined {
  return round ? setback(round.n, round.verdict, round.contract.step, shortfallOf(round, logs, 700)) : undefined;
}

export function briefOf(run: Run, round: Round, more: Pick<Brief, 'setback' | 'caches' | 'lessons'> = {}): string {
  const { step, investigate, accept, scope, context, waivers } = round.contract;
  return executorBrief({
    ...{ step, investigate, accept, scope, context, waivers },
    n: round.n,
    goal: run.goal,
    items: itemsToClose(run.plan.items.filter(({ id }) => round.closes?.includes(id))),
    checks: checksOf(run)
      .filter(({ on }) => on === 'round')
      .map((check) => check.run),
    offLimits: [...run.policy.protect, ...run.policy.locked],
    verified: run.verified,
    answers: run.answers,
    remembered: run.remembered,
    reviewed: run.reviewed?.rolledBack ? null : run.reviewed,
    answerLimit: MAX_ANSWER_BYTES,
    ...more,
    setAside: round.contract.from === 'verified',
    notes: run.notes.filter((note) => note.round === round.n).map(({ text }) => text),
    minutes: Math.max(1, Math.round((round.deadline - Date.now()) / 60_000)),
  });
}
