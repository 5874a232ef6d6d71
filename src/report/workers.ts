// Who worked, in words. The names come from outside: a user's settings, a provider's answer.
import type { AgentRole } from '../hosts/model-failure.ts';
import { agentTitle, type Worker } from '../hosts/worker.ts';
import type { History } from '../journal/history.ts';
import { roundList } from '../journal/state.ts';
import { type Workers, workersOf } from '../journal/workers.ts';
import { capitalised, clip, listSome, oneLine } from '../system/text.ts';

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
export function whoDidWhat(history: Pick<History, 'rounds' | 'entries'>, quote = PLAIN): string[] {
  const workers = workersOf(history);
  return rolesIn(workers.run).flatMap(([role, all]) =>
    all.map((worker) => {
      const isSame = ({ agent, model }: Worker) => agent === worker.agent && model === worker.model;
      const rounds = history.rounds.flatMap(({ n }) => (workers.round(n)[role].some(isSame) ? n : []));
      const where = all.length > 1 && rounds.length > 0 ? `, in ${clip(roundList(rounds), 300)}` : '';
      return `${capitalised(role)}: ${describeWorker(worker, quote)}${where}`;
    }),
  );
}
