// Who played each role, and that in words. The names come from outside: a user's settings, a provider's answer.
import type { AgentRole } from '../hosts/model-failure.ts';
import { agentTitle, type Worker } from '../hosts/worker.ts';
import type { History } from '../journal/history.ts';
import { roundList } from '../journal/state.ts';
import { covers, DEFAULT_WORKER } from '../journal/workers.ts';
import { capitalised, clip, listSome, oneLine } from '../system/text.ts';

/** In the order in which they first worked. */
export type Workers = Record<AgentRole, Worker[]>;

function including(workers: Worker[], one: Worker): Worker[] {
  if (workers.some((known) => covers(known, one))) return workers;
  const vaguer = workers.findIndex((known) => covers(one, known));
  return vaguer < 0 ? [...workers, one] : workers.with(vaguer, one);
}

const nobody = (): Workers => ({ manager: [], executor: [], reviewer: [] });

interface WhoWorked {
  run: Workers;
  round(n: number): Workers;
  /** For each `reviewed` event, in order. */
  reviews: (Worker | null)[];
}

export function workersOf({ rounds, entries }: History): WhoWorked {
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
    const worker = entry.by?.model ? entry.by : (latest.get(entry.turn) ?? entry.by ?? DEFAULT_WORKER);
    add(entry.role, entry.round, worker);
    if (entry.role === 'reviewer') review.by = worker;
  }
  // An agent that was killed leaves no reading. Only under `run` can the executor be another program than its manager.
  for (const { n, turn } of rounds) {
    const host = turn.agent ? { agent: turn.agent } : DEFAULT_WORKER;
    add('manager', n, host);
    if (!turn.unattended && !byRound.get(n)?.executor.length) add('executor', n, host);
  }
  return { run, round: (n) => byRound.get(n) ?? nobody(), reviews: reviews.map(({ by }) => by) };
}

const MAX_NAME = 80;

/** How each kind of name is kept from being read as markup. */
export type Naming = Record<keyof Worker, (name: string) => string>;

const PLAIN: Naming = { agent: String, model: String };

const short = (name: string): string => clip(oneLine(name), MAX_NAME);

export const namesOf = ({ agent, model }: Worker): Worker => ({
  agent: short(agentTitle(agent)),
  model: model && short(model),
});

/** "Claude Code (claude-opus-5)" */
export function describeWorker(worker: Worker, quote = PLAIN): string {
  const { agent, model } = namesOf(worker);
  return `${quote.agent(agent)}${model ? ` (${quote.model(model)})` : ''}`;
}

export const describeWorkers = (workers: Worker[]): string => listSome(workers.map((one) => describeWorker(one)));

/** The roles that someone played. */
export const rolesIn = (workers: Workers) =>
  (Object.entries(workers) as [AgentRole, Worker[]][]).filter(([, some]) => some.length > 0);

/** "Manager: Codex (gpt-6); executor: OpenCode" */
export function describeRoles(workers: Workers): string {
  const roles = rolesIn(workers).map(([role, some]) => `${role}: ${describeWorkers(some)}`);
  return capitalised(roles.join('; '));
}

/** A line for each worker in each role: "Executor: OpenCode". It names the rounds where a role had several. */
export function whoDidWhat(
  run: { agents: Workers; rounds: { n: number; agents: Workers }[] },
  quote = PLAIN,
): string[] {
  return rolesIn(run.agents).flatMap(([role, all]) =>
    all.map((worker) => {
      const isSame = ({ agent, model }: Worker) => agent === worker.agent && model === worker.model;
      const rounds = run.rounds.flatMap(({ n, agents }) => (agents[role].some(isSame) ? n : []));
      const where = all.length > 1 && rounds.length > 0 ? `, in ${clip(roundList(rounds), 300)}` : '';
      return `${capitalised(role)}: ${describeWorker(worker, quote)}${where}`;
    }),
  );
}
