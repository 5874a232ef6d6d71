import type { Excuse } from '../config/contract.ts';
import type { Run } from './state.ts';

/** How many a run's state holds. The journal and `verified.md` have them all. */
const KEPT_FLAGS = 100;

export function withFlags(run: Run, where: string, flags: string[]): Pick<Run, 'flags' | 'flagged'> {
  const added = flags.map((flag) => `${where}: ${flag}`).filter((flag) => !run.flags.includes(flag));
  return { flags: [...run.flags, ...added].slice(-KEPT_FLAGS), flagged: run.flagged + added.length };
}

export const retirementFlag = ({ subject, reason }: Excuse): string => `retired ${subject}: ${reason}`;
