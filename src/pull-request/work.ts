import type { Excuse } from '../config/contract.ts';
import type { Repository } from '../git/repository.ts';
import { pathsBetween } from '../git/trees.ts';
import type { Opened, RecordedEvent } from '../journal/events.ts';
import { raisedIn } from '../journal/flags.ts';
import type { Audit, Base } from '../journal/results.ts';
import { awaitsBranch, type Round, type Run, unsettledRound } from '../journal/state.ts';
import { carriedFlags, finalRules } from '../loop/decide/rules.ts';
import type { RunStore } from '../project/store.ts';

/** The trees before and after. */
export interface Edit {
  from: string;
  to: string;
}

/** What one commit is made from: a round that passed, or what the final audit passed besides the rounds. */
export interface Work {
  /** The same each time that the journal is read. */
  key: string;
  /** Null for the final audit. */
  round: number | null;
  step: string;
  /** The manager's message for it. */
  commit?: string;
  base: Base;
  audit: Audit;
  /** Those that a reviewer of the commit should read. */
  flags: string[];
  waivers: Excuse[];
  /** The folder that the waivers were written in. */
  dir: string;
  byproducts: string[];
  /** What the user changed since the work before it. */
  usersEdits: Edit[];
  endedAt: string;
}

/** A commit stays as it is written, so it leaves out what later work may settle. The report has that. */
const lastingFlags = ({ flagDetails, settledFlags }: Run, where: string, flags: string[]): string[] =>
  flags.filter((flag) => {
    const { until, isLocal } = flagDetails?.[raisedIn(where, flag)] ?? {};
    return !isLocal && (!until || until.kind === 'undone') && !settledFlags?.includes(raisedIn(where, flag));
  });

function workOf(
  entry: RecordedEvent,
  before: Run,
  after: Run,
): Omit<Work, 'key' | 'base' | 'byproducts' | 'usersEdits'> | undefined {
  if (entry.type === 'ended' && entry.verdict === 'pass') {
    const { n, contract, audit, turn } = after.round as Round;
    const { step, commit, waivers } = contract;
    const flags = lastingFlags(after, `round ${n}`, after.round?.flags ?? []);
    return { round: n, step, commit, audit: audit as Audit, flags, waivers, dir: turn.dir, endedAt: entry.at };
  }
  if (entry.type !== 'completed') return undefined;
  const audit = before.finalAudit as Audit;
  const { waivers, dir } = finalRules(before);
  if (audit.changed === 0 && waivers.length === 0) return undefined;
  const round = audit.changed > 0 ? unsettledRound(before) : null;
  const step =
    round?.contract.step ?? (audit.changed > 0 ? `Finish: ${before.goal}` : 'Waive tests for the final audit');
  const flags = lastingFlags(after, 'final audit', [...new Set([...carriedFlags(before), ...audit.flags])]);
  return { round: null, step, commit: round?.contract.commit, audit, flags, waivers, dir, endedAt: entry.at };
}

export interface VerifiedWork {
  run: Run;
  opened: Opened;
  /** What leads to the run's last checkpoint, oldest first. What was rolled back does not. */
  work: Work[];
  /** The rest. */
  rolledBack: Work[];
  /** What the user has said, but for what they only passed on. */
  usersWords: string[];
  /** What the user changed after all of it. */
  usersEdits: Edit[];
  /** The last audit that passed it. */
  audit?: Audit;
}

export function verifiedWork(store: RunStore, id: string): VerifiedWork {
  let opened!: Opened;
  const leadingTo = new Map<string, Pick<VerifiedWork, 'work' | 'usersEdits'>>();
  const upTo = ({ commit }: Base) => leadingTo.get(commit) ?? { work: [], usersEdits: [] };
  const all: Work[] = [];
  const usersWords: string[] = [];
  let index = 0;
  const run = store.replay(id, (entry, before, after) => {
    index += 1;
    if (entry.type === 'opened') opened = entry;
    if ((entry.type === 'opened' || entry.type === 'said') && !entry.quoted)
      usersWords.push(entry.type === 'said' ? entry.text : entry.request);
    if (!before || entry.type === 'rolled-back' || entry.type === 'taken-back') return;
    let { work, usersEdits } = upTo(before.base);
    const found = workOf(entry, before, after);
    if (entry.type === 'user-changes') usersEdits = [...usersEdits, { from: before.base.tree, to: after.base.tree }];
    if (found) {
      const made = { ...found, key: `e${index}`, base: before.base, byproducts: after.byproducts, usersEdits };
      all.push(made);
      work = [...work, made];
    }
    leadingTo.set(after.base.commit, { work, usersEdits: found ? [] : usersEdits });
  });
  const { work, usersEdits } = upTo(run.base);
  const hasFinished = run.status === 'complete' || awaitsBranch(run);
  const rolledBack = all.filter((each) => !work.includes(each));
  return {
    run,
    opened,
    work,
    rolledBack,
    usersWords,
    usersEdits,
    audit: (hasFinished && run.finalAudit) || work.at(-1)?.audit,
  };
}

export async function pathsOf(repo: Repository, work: Work[]): Promise<string[]> {
  const lists = await Promise.all(work.map(({ base, audit }) => pathsBetween(repo, base.tree, audit.tree)));
  return [...new Set(lists.flat())];
}
