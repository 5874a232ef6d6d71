import type { Activity, CallChanges, CallEvent, CallStart, Ending } from '../journal/calls.ts';
import { HEARTBEAT_MS } from '../journal/calls.ts';
import { nextCallNumber } from '../project/calls.ts';
import type { Project } from '../project/project.ts';
import type { RunStore } from '../project/store.ts';
import { identify } from '../system/liveness.ts';

/** How far the record of a call's tokens may fall behind. */
const TOKENS_MS = 5000;

/** Puts this call's progress in the journal in which it began. The caller holds the lease. */
export class CallRecord {
  private told: CallChanges = { question: null, failure: null, tokens: 0, doing: { what: 'planning', since: '' } };
  private untold: CallChanges = {};
  private toldAt = Date.now();
  private written = Promise.resolve();
  private hasEnded = false;
  private readonly timer = setInterval(() => {
    if ('tokens' in this.untold || Date.now() - this.toldAt >= HEARTBEAT_MS) this.tell();
  }, TOKENS_MS).unref();

  private constructor(
    private readonly store: RunStore,
    private readonly journal: string,
    readonly n: number,
  ) {}

  /** The hooks and any later call have the user's words from here, so this write may not fail. */
  static async begin(project: Project, start: Pick<CallStart, 'run' | 'message' | 'takesUp'>): Promise<CallRecord> {
    const [journal, n] = [start.run ?? project.store.newId(), nextCallNumber(project)];
    await project.store.recordCall(journal, { type: 'called', n, runner: identify(process.pid), ...start });
    return new CallRecord(project.store, journal, n);
  }

  update(changes: CallChanges): void {
    const news = Object.entries(changes).filter(([key, value]) => this.told[key as keyof CallChanges] !== value);
    Object.assign(this.untold, Object.fromEntries(news));
    if (news.some(([key]) => key !== 'tokens')) this.tell();
  }

  does(what: Activity['what'], until?: string): void {
    const { doing } = this.told;
    if (doing?.what !== what || doing.until !== until)
      this.update({ doing: { what, since: new Date().toISOString(), until } });
  }

  /** Resolves once all is on record. */
  end(ending: Ending): Promise<void> {
    clearInterval(this.timer);
    if ('tokens' in this.untold) this.tell();
    this.write({ type: 'call-ended', ending });
    this.hasEnded = true;
    return this.written;
  }

  private tell(): void {
    this.write({ type: 'call-changed', changes: this.untold });
    [this.told, this.untold, this.toldAt] = [{ ...this.told, ...this.untold }, {}, Date.now()];
  }

  /** On a full disk the record falls behind, and the work goes on as far as it can. */
  private write(event: CallEvent): void {
    if (!this.hasEnded)
      this.written = this.written.then(() => this.store.recordCall(this.journal, event)).catch(() => {});
  }
}
