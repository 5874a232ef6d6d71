// Who played each role. The journal tells that with what each turn has used.
import type { AgentRole } from '../hosts/model-failure.ts';
import type { Worker } from '../hosts/worker.ts';
import type { Entry, Used } from './events.ts';
import type { Round, Run } from './state.ts';

/** In the order in which they first worked. */
export type Workers = Record<AgentRole, Worker[]>;

/** Earlier releases name nobody, since there was only Codex. */
const CODEX: Worker = { agent: 'codex' };

/** Whether `other` tells nothing that `known` does not. */
const covers = (known: Worker, other: Worker): boolean =>
  known.agent === other.agent && (other.model === undefined || known.model === other.model);

function including(workers: Worker[], one: Worker): Worker[] {
  if (workers.some((known) => covers(known, one))) return workers;
  const vaguer = workers.findIndex((known) => covers(one, known));
  return vaguer < 0 ? [...workers, one] : workers.with(vaguer, one);
}

const nobody = (): Workers => ({ manager: [], executor: [], reviewer: [] });

export interface WhoWorked {
  run: Workers;
  round(n: number): Workers;
  /** For each `reviewed` event, in order. */
  reviews: (Worker | null)[];
}

export function workersOf({ rounds, entries }: { rounds: Round[]; entries: Entry[] }): WhoWorked {
  // A turn's first readings can come before its model is known.
  const latest = new Map<string, Worker>();
  for (const entry of entries) if (entry.type === 'used' && entry.by?.model) latest.set(entry.turn, entry.by);

  const run = nobody();
  const byRound = new Map<number, Workers>();
  const add = (role: AgentRole, n: number | null, worker: Worker) => {
    run[role] = including(run[role], worker);
    if (n === null) return;
    const round = byRound.get(n) ?? nobody();
    byRound.set(n, { ...round, [role]: including(round[role], worker) });
  };
  const reviews: { by: Worker | null }[] = [];
  let review: (typeof reviews)[number] = { by: null };
  for (const entry of entries) {
    if (entry.type === 'review-started') review = { by: null };
    if (entry.type === 'reviewed') reviews.push(review);
    if (entry.type !== 'used') continue;
    const worker = entry.by?.model ? entry.by : (latest.get(entry.turn) ?? entry.by ?? CODEX);
    add(entry.role, entry.round, worker);
    if (entry.role === 'reviewer') review.by = worker;
  }
  // An agent that was killed leaves no reading. Only under `run` can the executor be another program than its manager.
  for (const { n, turn } of rounds) {
    const host = turn.agent ? { agent: turn.agent } : CODEX;
    add('manager', n, host);
    if (!turn.unattended && !byRound.get(n)?.executor.length) add('executor', n, host);
  }
  return { run, round: (n) => byRound.get(n) ?? nobody(), reviews: reviews.map(({ by }) => by) };
}

/** Who last played each role, after one more reading. */
export function takingTurns(known: Run['workers'], { role, by = CODEX, seconds }: Used): Run['workers'] {
  const last = known.roles[role];
  // The manager's helpers count as the manager and have no time of their own. Their models are no change of manager.
  const isHelper = role === 'manager' && seconds === 0 && last?.agent === by.agent && last.model !== undefined;
  if (isHelper || (last && covers(last, by))) return known;
  return { roles: { ...known.roles, [role]: by }, onlyCodex: known.onlyCodex && by.agent === CODEX.agent };
}
