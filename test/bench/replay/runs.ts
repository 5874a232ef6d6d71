// The scripted manager and user: one commit a round, and as few runs as the verdicts allow.
// A pause is answered with "Go on.", and a run with a passed round ends with the final audit and a reviewer who passes it.
// A round is timed from spawn to verdict, and a run's end from `stop: done` until Codex exits.
import { parse } from 'yaml';
import type { RoundJson } from '../../../src/report/json.ts';
import { Conversation, type Ending } from '../../support/conversation.ts';
import type { Fixture } from '../../support/fixture.ts';
import { executorOf, unapplied } from './executor.ts';
import type { Commit } from './history.ts';
import { type Checks, kit, latestRun } from './installation.ts';

const GOAL = 'Make the changes of the history, one commit a round';
const MAX_WAIVED_ROUNDS = 3;

/** A round as `status --json` has it, with any field that a later kit adds. */
export interface Attempt extends Partial<Omit<RoundJson, 'verdict'>> {
  verdict: RoundJson['verdict'] | 'refused';
  reasons: string[];
  flags: string[];
  /** The contract's `may_change`, and what the verdict offers for the next. */
  waived: string[];
  offered: string[];
  told: string;
  seconds: number;
}

export interface RunRecord {
  passes: number;
  /** What the user was asked to lift with "Go on." */
  pauses: string[];
  /** Missing if no round passed, which leaves nothing to audit. */
  final?: Ending & { complete: boolean; askedTwice: boolean; failures: string[]; record: string };
  /** `status --json` at the end. */
  status: unknown;
}

function offeredIn(told: string): string[] {
  const block = /^may_change:\n( +.+\n?)+/m.exec(told)?.[0];
  return block ? Object.keys(parse(block, { uniqueKeys: false }).may_change) : [];
}

/** One run of the kit, from the clone as it stands. */
export class ReplayedRun {
  private conversation?: Conversation;
  private readonly pauses: string[] = [];
  private rounds = 0;
  private passes = 0;
  private unverified = false;

  constructor(
    private readonly project: Fixture,
    private readonly checks: Checks,
  ) {}

  /** The commit's round, and those that follow with the waivers on offer. */
  async replay(commit: Commit, accept: string[]): Promise<Attempt[]> {
    const attempts: Attempt[] = [];
    let waived: string[] = [];
    while (attempts.length <= MAX_WAIVED_ROUNDS) {
      const attempt = await this.attempt(commit, accept, waived);
      attempts.push(attempt);
      if (attempt.offered.every((subject) => waived.includes(subject))) break;
      // A waiver holds for one round, so the earlier ones are given again.
      waived = [...new Set([...waived, ...attempt.offered])];
    }
    return attempts;
  }

  private async attempt(commit: Commit, accept: string[], waived: string[], resumed = false): Promise<Attempt> {
    const { project } = this;
    const contract = {
      ...(this.rounds === 0 && { goal: GOAL, done: this.checks.suites.map((run) => ({ run })) }),
      step: commit.subject,
      accept: accept.map((run) => ({ run })),
      ...(waived.length > 0 && {
        may_change: Object.fromEntries(waived.map((subject) => [subject, 'The commit means to'])),
      }),
    };
    const { told, seconds, refused } = await (await this.session()).round(contract, executorOf(project, commit));
    const run = await latestRun(project);
    if (run?.status === 'paused') {
      this.pauses.push(`${run.pause?.cause}: ${run.pause?.why}`);
      await this.leave();
      if (refused && !resumed) return this.attempt(commit, accept, waived, true);
    }
    const round = run?.rounds.at(-1);
    if (refused || !round)
      return { verdict: 'refused', reasons: [told], flags: [], waived, offered: [], told, seconds };

    this.rounds++;
    this.unverified = round.verdict !== 'pass';
    if (!this.unverified) this.passes++;
    const missing = unapplied(project, commit);
    const attempt = { ...round, waived, offered: this.unverified ? offeredIn(told) : [], told, seconds };
    if (missing.length === 0) return attempt;
    return {
      ...attempt,
      verdict: 'interrupted',
      offered: [],
      reasons: [`the tree is not the commit's: ${missing.join(', ')}`, ...round.reasons],
    };
  }

  private async session(): Promise<Conversation> {
    if (!this.conversation || this.conversation.ended) {
      this.conversation = await Conversation.start(this.project, this.conversation ? 'Go on.' : `${GOAL}.`);
    }
    return this.conversation;
  }

  async leave(): Promise<void> {
    await this.conversation?.leave();
  }

  /** Has the final audit judge the rounds that passed, and leaves no run open. */
  async end(): Promise<RunRecord> {
    const final = this.passes > 0 ? await this.finalAudit() : undefined;
    await this.leave();
    const status = await latestRun(this.project);
    if (status && !final?.complete) await kit(this.project, 'abandon');
    return { passes: this.passes, pauses: this.pauses, final, status };
  }

  private async finalAudit(): Promise<RunRecord['final']> {
    if (this.unverified) {
      // The failed round's work and its `accept` would fail the final audit for a reason that is on record already.
      await this.leave();
      await kit(this.project, 'rollback', '--yes');
    }
    const finish = async (restate = false) => (await this.session()).finish({ restate });
    const isComplete = async () => (await latestRun(this.project))?.status === 'complete';
    const ending = await finish();
    // A run that stays open after its review is a fault of the loop, which must not be put down to the audit.
    const askedTwice = ending.reviewed && !(await isComplete());
    if (askedTwice) await finish(true);
    const complete = await isComplete();
    const sections = (await kit(this.project, 'log')).split(/^(?=## )/m);
    const record = sections.findLast((section) => section.startsWith('## Final audit')) ?? '';
    const reasons = [...record.matchAll(/^- Reason: (.*)/gm)].map(([, reason = '']) => reason);
    return {
      ...ending,
      complete,
      askedTwice,
      failures: complete ? [] : reasons.length > 0 ? reasons : [ending.told],
      record,
    };
  }
}
