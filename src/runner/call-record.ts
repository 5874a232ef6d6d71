import { type Activity, type Message, nextCallNumber, type StoredCall, saveCall } from '../journal/calls.ts';
import type { Project } from '../project/project.ts';
import { attempt } from '../system/errors.ts';
import { identify } from '../system/liveness.ts';

/** How closely the record tells when a runner was killed. */
const HEARTBEAT_MS = 30_000;

type Changes = Partial<Pick<StoredCall, 'run' | 'question' | 'failure' | 'tokens' | 'doing'>>;

/** Keeps this call's record up to date. The caller holds the lease. */
export class CallRecord {
  private call: StoredCall;
  private readonly heartbeat = setInterval(() => this.save(), HEARTBEAT_MS).unref();

  constructor(
    private readonly project: Project,
    { message, takesUp, run }: { message?: Message; takesUp: boolean; run: string | null },
  ) {
    const now = new Date().toISOString();
    this.call = {
      ...{ n: nextCallNumber(project), runner: identify(process.pid), run, message: message ?? null, takesUp },
      ...{ startedAt: now, endedAt: null, ending: null, question: null, failure: null, tokens: 0 },
      doing: { what: 'planning', since: now },
    };
    // The hooks and any later call have the user's words from here, so this write may not fail.
    saveCall(project, this.call);
  }

  get n(): number {
    return this.call.n;
  }

  update(changes: Changes): void {
    const differs = ([key, value]: [string, unknown]) => this.call[key as keyof Changes] !== value;
    if (!Object.entries(changes).some(differs)) return;
    this.call = { ...this.call, ...changes };
    this.save();
  }

  does(what: Activity['what'], until?: string): void {
    const { doing } = this.call;
    if (doing?.what !== what || doing.until !== until)
      this.update({ doing: { what, since: new Date().toISOString(), until } });
  }

  end(ending: StoredCall['ending']): void {
    if (this.call.ending) return;
    clearInterval(this.heartbeat);
    this.call = { ...this.call, ending, doing: null, endedAt: new Date().toISOString() };
    this.save();
  }

  /** On a full disk the record falls behind, and the work goes on as far as it can. */
  private save(): void {
    attempt(() => saveCall(this.project, this.call));
  }
}
