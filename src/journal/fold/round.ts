// What a turn's rounds do to the run's state.

import type { Remembered } from '../../../templates/experience.ts';
import { REMEMBER_BYTES, sizeOf } from '../../config/remember.ts';
import { closing, retiring } from '../../plan/plan.ts';
import { acceptCriteria, followedBy, newDoneCriteria, withoutRetired } from '../criteria.ts';
import type { Turn } from '../events.ts';
import { retirementFlag, withFlags, withoutFlags } from '../flags.ts';
import { type Audit, checksIn, hasPassed } from '../results.ts';
import { type Note, nextRoundNumber, type Round, type Run, runningRound, unsettledRound } from '../state.ts';
import { idOf } from '../wording-id.ts';
import { type Changes, counting, type EventOf, KEPT, need, spending, union } from './rules.ts';

const running = (run: Run): Round => need(runningRound(run), 'no round is running');

const joining = (run: Run, turn: Turn) => ({ turn, roundTurns: union(run.roundTurns, [turn.id]).slice(-KEPT.turns) });

export const ROUND = {
  measured: (run, event) => {
    const { tree, checks, partial, rewritten } = event;
    const found = { checks, rewritten: rewritten ?? run.base.rewritten, measured: run.base.measured || !partial };
    const base = tree === run.base.tree ? { ...run.base, ...found } : run.base;
    return { base, byproducts: union(run.byproducts, event.byproducts) };
  },
  sealed: (run, event) => {
    need(run.status === 'open' && !runningRound(run), 'a contract is sealed only between the rounds of an open run');
    need(!run.restoring, 'no round starts on a half-restored tree');
    const { turn } = event.seal;
    const byproducts = union(run.byproducts, event.byproducts);
    return {
      ...joining(run, turn),
      sealed: event.seal,
      dir: turn.dir,
      left: null,
      byproducts,
      oversized: run.oversized ?? event.seal.oversized,
    };
  },
  joined: (run, event) => joining(run, event.turn),
  started: (run, event) => ({
    ...startRound(run, event),
    ...counting(run, { rounds: run.counts.rounds + 1, wait: 0 }),
  }),
  dismissed: (run, event) => spending(run, event.agent),
  slept: (run, event) => {
    const round = running(run);
    return { round: { ...round, deadline: round.deadline + event.to - event.from, creditedUntil: event.to } };
  },
  auditing: (run, event) => ({ round: { ...running(run), auditor: event.auditor } }),
  'sent-back': (run, event) => {
    const round = running(run);
    const byproducts = union(run.byproducts, event.byproducts);
    const time = { deadline: event.deadline, creditedUntil: Date.parse(event.at) };
    const asked = event.forTests && { askedForTests: event.forTests };
    return { round: { ...round, ...time, ...asked, auditor: null, repairs: round.repairs + 1 }, byproducts };
  },
  ended: (run, event) => ({ ...endRound(run, event), ...spending(run, running(run).agent, running(run).name) }),
  delivered: (run, event) => ({
    undelivered: [],
    notes: event.notesWait ? run.notes : run.notes.map((note) => ({ ...note, told: true })),
  }),
  flagged: (run, event) => withFlags(run, 'the sandbox', [event.flag]),
  'turn-ended': (run, event) => ({
    turn: null,
    sealed: null,
    left: run.restoring ? null : event.left,
    leftAt: event.at,
  }),
} satisfies Partial<Changes>;

function startRound(run: Run, { agent, transcript, deadline, at }: EventOf<'started'>): Partial<Run> {
  const seal = need(!runningRound(run) && run.sealed, 'a round starts from a sealed contract');
  const { contract, name, turn, flags, passedBefore, tree, closes, flagDetails, omissions = [] } = seal;
  const n = nextRoundNumber(run);
  const origin = { round: n, dir: turn.dir, spoken: run.followUps.length };
  const kept = withoutRetired(run.criteria, contract.retire);
  // Most rounds add none, and going through all the criteria for each would make a long run's replay quadratic.
  const added = contract.done.length === 0 ? [] : newDoneCriteria(contract.done, kept, run.doneIds, origin);
  const lasting = [...omissions, ...contract.retire.map(retirementFlag)];
  const round: Round = {
    ...{ n, contract, turn, agent, name, transcript, deadline, passedBefore, tree, closes, flagDetails },
    accept: acceptCriteria(contract.accept, origin),
    startedAt: at,
    endedAt: null,
    repairs: 0,
    auditor: null,
    base: { tree: run.base.tree, commit: run.base.commit },
    verdict: 'running',
    reasons: [],
    flags: [...flags, ...lasting],
  };
  const pending = contract.investigate ? unsettledRound(run) : null;
  return {
    round,
    pending: pending && { ...pending, accept: withoutRetired(pending.accept, contract.retire) },
    sealed: null,
    asked: null,
    notes: run.notes.map((note) => ({ ...note, round: note.round ?? n })),
    criteria: kept.concat(added),
    doneIds: run.doneIds + added.length,
    remembered: remembering(run.remembered, contract.remember),
    settled: retiring(run, contract.retire),
    finalAudit: null,
    reviewDue: null,
    reviewer: null,
    review: run.review?.verdict === 'fail' ? run.review : null,
    // What is retired or dropped stays so even if the round fails, so its flag must too.
    ...withFlags(run, `round ${n}`, lasting, flagDetails),
  };
}

function endRound(
  run: Run,
  { n, verdict, reasons, claim, taught: lessons, audit, saved, strike, lastSeen, at }: EventOf<'ended'>,
): Partial<Run> {
  const current = running(run);
  need(current.n === n, 'a verdict is for the running round');
  const flags = [...current.flags, ...(audit?.flags ?? [])];
  const round: Round = {
    ...current,
    verdict,
    reasons,
    claim,
    audit,
    saved,
    flags,
    auditor: null,
    endedAt: lastSeen ?? at,
  };
  const ended = {
    round,
    undelivered: union(run.undelivered, ['verdict' as const]),
    byproducts: union(run.byproducts, audit?.byproducts ?? []),
  };
  if (verdict === 'reported') {
    need(current.contract.investigate, 'only an investigation reports');
    const answered = { n, question: current.contract.step, answer: claim ?? '' };
    return { ...ended, answers: [...run.answers, answered].slice(-KEPT.answers) };
  }
  if (verdict !== 'pass') {
    // A round that was cut short has not used its notes.
    const isUnused = (note: Note) => verdict === 'interrupted' && note.round === n;
    const notes = run.notes.map((note) => (isUnused(note) ? { ...note, round: null } : note));
    return { ...ended, notes, counts: { ...run.counts, failures: run.counts.failures + Number(strike) } };
  }
  const proof = need(audit && hasPassed(audit) && audit, 'a PASS needs its audit');
  const checkpoint = need(saved?.tree === proof.tree && saved, 'a PASS needs its audit');
  return {
    ...ended,
    ...handedOver(run, round, proof),
    ...(lessons && { round: { ...round, lessons }, lessonsVersion: run.lessonsVersion + 1 }),
    reviewed: run.reviewed?.veto ? run.reviewed : null,
    base: { ...checkpoint, checks: checksIn(proof), accepts: guardedAccepts(run, proof), measured: true },
    facts: [...run.facts, ...(proof.facts ?? []).map((fact) => `round ${n}: ${fact}`)].slice(-KEPT.facts),
    verified: [...run.verified, { n, step: round.contract.step }].slice(-KEPT.verified),
    passes: run.passes + 1,
    ...(proof.unseen && { unseen: union(run.unseen ?? [], proof.unseen) }),
    ...(proof.untested && { untested: union(run.untested ?? [], proof.untested.areas) }),
    settled: round.closes ? closing(run, round.closes, n, proof.alreadyMet) : run.settled,
    oversized: proof.oversized,
    userEdited: [],
    counts: { ...run.counts, failures: 0, final: 0, asks: 0 },
    reviewDue: run.policy.review === 'every-round' ? { scope: 'round', tree: proof.tree } : null,
    ...withoutFlags(withFlags(run, `round ${n}`, flags, { ...round.flagDetails, ...proof.flagDetails }), proof.settled),
  };
}

/** What a passed round leaves for later audits. A round from a format 1 journal does not say, so it may have edited tests. */
function handedOver(run: Run, round: Round, audit: Audit): Pick<Run, 'adopted' | 'criteria' | 'testChanges'> {
  const { adopted = [], followed = [], superseded = [], waived = [] } = audit.handover ?? {};
  const { waivers } = round.contract;
  const change = { by: round.n, from: run.base.tree, to: audit.tree, dir: round.turn.dir, waivers, waived };
  return {
    adopted: [...run.adopted, ...adopted],
    criteria: followedBy(run.criteria, followed).concat(round.accept),
    testChanges:
      superseded || waivers.length > 0
        ? [...run.testChanges, { ...change, commands: superseded ?? [] }]
        : run.testChanges,
  };
}

function guardedAccepts({ base }: Run, { results, handover }: Audit): Run['base']['accepts'] {
  const isStale = ({ name }: { name: string }) =>
    results.some((result) => result.kind === 'accept' && result.name === name) ||
    handover?.followed.some(({ id }) => id === name);
  const fresh = results.filter(({ kind, name }) => kind === 'accept' && handover?.guarded.includes(name));
  return [...(base.accepts ?? []).filter((result) => !isStale(result)), ...fresh];
}

/** The latest facts that fit. One that is said again counts as new. */
function remembering(before: Remembered, added: string[] = []): Remembered {
  if (added.length === 0) return before;
  const all = [...new Map([...before.facts, ...added].reverse().map((fact) => [idOf(fact), fact])).values()].reverse();
  const first = all.findIndex((_, at) => sizeOf(all.slice(at)) <= REMEMBER_BYTES);
  return { facts: all.slice(first), earlier: before.earlier + first };
}
