import type { AgentRole } from '../hosts/model-failure.ts';
import type { Call } from '../journal/calls.ts';
import { HEARTBEAT_MS } from '../journal/calls.ts';
import type { RecordedEvent, Used } from '../journal/events.ts';
import type { History } from '../journal/history.ts';

export interface Amount {
  /** Uncached input plus output. */
  tokens: number;
  seconds: number;
}

/** An executor's time includes the audits of its work, and a manager's the commands before a round and at the end. */
export interface Usage extends Amount {
  roles: Record<AgentRole, Amount>;
}

type Share = Pick<Used, 'role' | 'round' | 'tokens' | 'seconds'> & { at: string };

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

/** A killed call's end is its last heartbeat, and it may have recorded more before the next was due. */
function during({ startedAt, endedAt, ending }: Call, next?: Call): (at: string) => boolean {
  const end = endedAt ? Date.parse(endedAt) + (ending?.cause === 'killed' ? HEARTBEAT_MS : 0) : Infinity;
  return (at) => at >= startedAt && Date.parse(at) <= end && !(next && at >= next.startedAt);
}

export interface RunUsage {
  run: Usage;
  /** The final audit and review belong to no round. */
  round(n: number | null): Usage;
  /** With all that the run has on record of each. */
  calls: Call[];
  /** The tokens that no call of `run` used. */
  inSessions: number;
}

/**
 * A call counts tokens that its run cannot: those of managers before the run opened, and of an agent that is at work or
 * was killed. The two are reconciled here, so that the whole is the sum of its calls and sessions.
 */
export function usageOf({ entries, rounds }: History, given: Call[]): RunUsage {
  const recorded = sharesIn(entries);
  const shares = [...recorded];
  const calls = given.map((call, at) => {
    const isDuring = during(call, given[at + 1]);
    const { tokens } = sum(recorded.filter((share) => isDuring(share.at)));
    const last = rounds.findLast(({ startedAt }) => isDuring(startedAt));
    const isCutShort =
      (!call.ending || call.ending.cause === 'killed') &&
      (last?.verdict === 'running' || last?.verdict === 'interrupted');
    const whose = isCutShort
      ? ({ role: 'executor', round: last.n } as const)
      : ({ role: 'manager', round: null } as const);
    shares.push({ ...whose, at: call.startedAt, tokens: Math.max(0, call.usage.tokens - tokens), seconds: 0 });
    return { ...call, usage: { ...call.usage, tokens: Math.max(tokens, call.usage.tokens) } };
  });
  const byRound = new Map<Share['round'], Share[]>();
  for (const share of shares) byRound.get(share.round)?.push(share) ?? byRound.set(share.round, [share]);
  const run = usageIn(shares);
  const inSessions = run.tokens - sum(calls.map(({ usage }) => usage)).tokens;
  return { run, round: (n) => usageIn(byRound.get(n) ?? []), calls, inSessions };
}
