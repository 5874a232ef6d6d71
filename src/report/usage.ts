import type { AgentRole } from '../hosts/model-failure.ts';
import type { RecordedEvent, Used } from '../journal/events.ts';

export interface Amount {
  /** Uncached input plus output. */
  tokens: number;
  seconds: number;
}

/** An executor's time includes the audits of its work, and a manager's the commands before a round and at the end. */
export interface Usage extends Amount {
  roles: Record<AgentRole, Amount>;
}

type Share = Pick<Used, 'role' | 'round' | 'tokens' | 'seconds'>;

/** The journal has each turn's running totals. These are the steps between them. */
function sharesIn(entries: RecordedEvent[]): Share[] {
  const totals = new Map<string, Amount>();
  return entries.flatMap((entry) => {
    if (entry.type !== 'used') return [];
    const before = totals.get(entry.turn) ?? { tokens: 0, seconds: 0 };
    const now = { tokens: Math.max(before.tokens, entry.tokens), seconds: Math.max(before.seconds, entry.seconds) };
    totals.set(entry.turn, now);
    return { ...entry, tokens: now.tokens - before.tokens, seconds: now.seconds - before.seconds };
  });
}

function sum(amounts: Amount[]): Amount {
  const total = (key: keyof Amount) => amounts.reduce((all, amount) => all + amount[key], 0);
  return { tokens: total('tokens'), seconds: total('seconds') };
}

function usageIn(shares: Share[]): Usage {
  const of = (wanted: AgentRole) => sum(shares.filter(({ role }) => role === wanted));
  const [whole, executor, reviewer] = [of('manager'), of('executor'), of('reviewer')];
  // A manager's turn goes on while it waits for the others.
  const manager = { ...whole, seconds: Math.max(0, whole.seconds - executor.seconds - reviewer.seconds) };
  return { ...sum([manager, executor, reviewer]), roles: { manager, executor, reviewer } };
}

/** What a run's agents have used, in all and for each round. The final audit and review belong to no round. */
export function usageOf(entries: RecordedEvent[]): { run: Usage; round(n: number | null): Usage } {
  const shares = sharesIn(entries);
  const byRound = new Map<Share['round'], Share[]>();
  for (const share of shares) byRound.get(share.round)?.push(share) ?? byRound.set(share.round, [share]);
  return { run: usageIn(shares), round: (n) => usageIn(byRound.get(n) ?? []) };
}
