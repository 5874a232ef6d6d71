import type { Round, Run } from '../journal/state.ts';
import type { RunStore } from '../project/store.ts';
import { type RoundJson, roundJson } from '../report/json.ts';
import type { RoundReport } from '../report/round.ts';
import { reportOf } from '../report/run.ts';
import { awake } from '../system/clock.ts';
import type { Retry, Spent, Wait } from './next-action.ts';
import type { Result } from './result.ts';

/** The lines of `run --json`, which are public: add to them, and take nothing away. */
export type News =
  | { type: 'start'; run: string | null; warnings: string[]; plan?: string }
  | { type: 'round-start'; run: string; n: number; step: string }
  // `progress` is that of the plan: "7 of 12".
  | ({ type: 'round'; run: string; progress?: string } & RoundJson)
  | { type: 'prepared'; warnings: string[] }
  | { type: 'fault'; hook: string; message: string }
  | ({ type: 'retry' } & Retry)
  | ({ type: 'wait' } & Wait)
  | Result;

/** Each line carries the time and the tokens since this call of `run` began. */
export type Progress = News & Pick<Spent, 'seconds' | 'tokens'>;

/** Keeps count of what this call spends, and tells of each round once as it starts and once as it ends. */
export class Tally {
  tokens = 0;
  private rounds = 0;
  private latest: Round | null;
  private readonly began = awake.now();

  constructor(
    private readonly store: RunStore,
    private readonly listener: (progress: Progress) => void,
  ) {
    this.latest = store.latest()?.round ?? null;
  }

  get spent(): Spent {
    return { rounds: this.rounds, seconds: (awake.now() - this.began) / 1000, tokens: this.tokens };
  }

  tell(news: News): Progress {
    const progress = { ...news, seconds: Math.round(this.spent.seconds), tokens: this.tokens };
    this.listener(progress);
    return progress;
  }

  /** A round that a usage limit cut short is not held against `--max-rounds`. */
  refundRound(): void {
    this.rounds -= 1;
  }

  /** What a round used is recorded after its verdict, so while the kit `isChecking` the end is not told yet. */
  observe(run: Run | null, isChecking: boolean): void {
    if (!run?.round || (isChecking && run.round.verdict !== 'running')) return;
    const { round } = run;
    const isNew = round.agent !== this.latest?.agent;
    if (isNew) {
      this.rounds += 1;
      this.tell({ type: 'round-start', run: run.id, n: round.n, step: round.contract.step });
    }
    if (round.verdict !== 'running' && (isNew || this.latest?.verdict === 'running')) {
      const { rounds, plan } = reportOf(this.store.history(run.id));
      this.tell({
        type: 'round',
        run: run.id,
        ...roundJson(rounds[round.n - 1] as RoundReport),
        progress: plan.progress,
      });
    }
    this.latest = round;
  }
}
