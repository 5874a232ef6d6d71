import type { Excuse } from '../config/contract.ts';
import type { FlagDetails } from './results.ts';
import type { Run } from './state.ts';

/** How many a run's state holds. The journal and `verified.md` have them all. */
const KEPT_FLAGS = 100;

type Flags = Pick<Run, 'flags' | 'flagged' | 'flagDetails' | 'settledFlags'>;

/** A flag as the run lists it. `where` is a round, the final audit or the sandbox. */
export const raisedIn = (where: string, flag: string): string => `${where}: ${flag}`;

/** The other way round, for a round's flag. */
export function splitFlag(flag: string): { round?: number; text: string } {
  const [prefix = '', round] = /^round (\d+): /.exec(flag) ?? [];
  return { round: round === undefined ? undefined : Number(round), text: flag.slice(prefix.length) };
}

function holding(flags: string[], details: FlagDetails = {}): Pick<Flags, 'flags' | 'flagDetails'> {
  const known = Object.entries(details).filter(([flag]) => flags.includes(flag));
  return { flags, flagDetails: Object.fromEntries(known) };
}

export function withFlags(run: Flags, where: string, flags: string[], details: FlagDetails = {}): Flags {
  const added = flags.map((flag) => raisedIn(where, flag)).filter((flag) => !run.flags.includes(flag));
  const told = Object.entries(details).map(([flag, detail]) => [raisedIn(where, flag), detail]);
  return {
    ...holding([...run.flags, ...added].slice(-KEPT_FLAGS), { ...run.flagDetails, ...Object.fromEntries(told) }),
    flagged: run.flagged + added.length,
    settledFlags: run.settledFlags?.filter((flag) => !added.includes(flag)),
  };
}

export function withoutFlags(run: Flags, settled: string[] = []): Flags {
  const gone = run.flags.filter((flag) => settled.includes(flag));
  const rest = run.flags.filter((flag) => !gone.includes(flag));
  return {
    ...holding(rest, run.flagDetails),
    flagged: run.flagged - gone.length,
    settledFlags: [...(run.settledFlags ?? []), ...gone].slice(-KEPT_FLAGS),
  };
}

export const awaitingReview = ({ flags, flagDetails }: Flags): string[] =>
  flags.filter((flag) => flagDetails?.[flag]?.until?.kind === 'reviewed');

export const retirementFlag = ({ subject, reason }: Excuse): string => `retired ${subject}: ${reason}`;
