import { INVESTIGATION } from '../../../templates/executor.ts';
import type { Checkpoint } from '../../git/checkpoints.ts';
import { closeRound } from '../../journal/round-end.ts';
import { type Round, type Run, runningRound } from '../../journal/state.ts';
import { clipBytes, listSome } from '../../system/text.ts';
import { type Decision, refusal } from './decision.ts';

export const MAX_ANSWER_BYTES = 16_000;

interface Investigated {
  answer: string;
  /** The files that differ from when it began. */
  changed: string[];
  saved: Checkpoint;
}

function faultIn({ answer, changed }: Investigated): string | undefined {
  if (changed.length > 0) return `an investigation may change nothing, and these changed: ${listSome(changed)}`;
  return answer.trim() ? undefined : 'the investigation gave no answer';
}

/** Nothing here is verified. The answer is kept as a claim, provided that the tree is as it was. */
export function concludeInvestigation(run: Run, facts: Investigated): Decision {
  const { n, repairs, deadline } = runningRound(run) as Round;
  const { answer, saved } = facts;
  const fault = faultIn(facts);
  const excess =
    Buffer.byteLength(answer) > MAX_ANSWER_BYTES && `the answer is over the limit of ${MAX_ANSWER_BYTES} bytes`;
  const reason = fault ?? excess;
  if (reason && repairs < run.policy.repairs) {
    return refusal(INVESTIGATION.sentBack(reason), { type: 'sent-back', reasons: [reason], deadline, byproducts: [] });
  }
  if (fault)
    return {
      events: closeRound(run, { verdict: 'fail', reasons: [fault], claim: answer, saved, strike: true }),
      answer: {},
    };
  const claim = excess ? `${clipBytes(answer, MAX_ANSWER_BYTES)}\n[Cut here: ${excess}.]` : answer;
  return { events: [{ type: 'ended', n, verdict: 'reported', reasons: [], claim, saved, strike: false }], answer: {} };
}
