// One manager's turn with outside agents. `run` takes the loop through the steps that a host's hooks would.
import { randomUUID } from 'node:crypto';
import { REFUSAL } from '../../../templates/manager.ts';
import { OUTSIDE } from '../../../templates/outside.ts';
import type { Contract } from '../../config/contract.ts';
import type { Outcome } from '../../hosts/agents/headless.ts';
import type { ModelFailure } from '../../hosts/model-failure.ts';
import { isRetry, type Run, runningRound } from '../../journal/state.ts';
import { MAX_HOLDS } from '../../loop/decide/decision.ts';
import { deliverNews } from '../../loop/news.ts';
import { endReview, sealReview, startReview } from '../../loop/review.ts';
import { audit, open, seal, start } from '../../loop/round.ts';
import { onPrompt } from '../../loop/session/prompt.ts';
import type { Session } from '../../loop/session/session.ts';
import { onSessionStart } from '../../loop/session/session-start.ts';
import { waitingContract } from '../../loop/session/spawn.ts';
import { onStop } from '../../loop/session/stop.ts';
import { type Project, unfinishedRun } from '../../project/project.ts';
import { removeNext } from '../../project/state-folder.ts';
import { closeDeadRound, executorFailed, reviewFailed } from '../../recovery/dead-rounds.ts';
import { awake } from '../../system/clock.ts';
import { InputError } from '../../system/errors.ts';
import { lines } from '../../system/text.ts';
import { executorCaches } from '../../workspace/run/packages.ts';
import type { ManagerEnd } from '../next-action.ts';
import type { Cast } from './cast.ts';
import type { Crew, Member } from './crew.ts';
import { originOf } from './session.ts';

export type TurnEnd = Pick<ManagerEnd, 'failure' | 'crash' | 'lastMessage' | 'refusal'>;

export class OutsideTurn {
  /** Filled in as the turn goes, so that it holds even if the turn is halted. */
  readonly end: TurnEnd = {};
  private readonly project: Project;
  private readonly manager: Member;
  /** The run that the manager has worked on, and its round. */
  private run?: string;
  private round: number | null = null;

  constructor(
    private readonly session: Session,
    private readonly cast: Cast,
    private readonly crew: Crew,
  ) {
    this.project = session.project;
    this.manager = crew.add(cast.manager, session.turn.id);
  }

  async play(words: string): Promise<void> {
    const { project, origin } = this;
    // Whoever left it there, it is not this manager's.
    removeNext(project.cwd);
    const prompted = await onPrompt(project, this.cast.host, { ...origin, kind: 'prompt', text: words });
    this.run = unfinishedRun(project)?.id;
    try {
      await this.meter(this.manager, null);
      await this.reviewRound();
      if (!this.mayGoOn()) return;
      const recap = await onSessionStart(project, this.cast.host, {
        ...origin,
        kind: 'session-start',
        compacted: false,
      });
      const news = await deliverNews(project, origin.session);
      await this.manage(OUTSIDE.manager(lines(recap.context, news.context, prompted.context), words));
    } finally {
      await this.meter(this.manager, this.round);
    }
  }

  /** The manager is sent back until it has had its round or may end. The gate counts its own refusals. */
  private async manage(opening: string): Promise<void> {
    const { end, manager } = this;
    for (let prompt = opening, refused = 0; refused <= MAX_HOLDS; ) {
      const outcome = await this.crew.ask(manager, prompt);
      if (!outcome || this.faultOf(manager, outcome)) return;
      end.lastMessage = outcome.lastMessage;
      const contract = this.readContract();
      end.refusal = typeof contract === 'object' ? await this.playRound(contract) : contract;
      const reason = contract ? end.refusal : await this.finish();
      if (!reason || !this.mayGoOn()) return;
      if (contract) refused += 1;
      prompt = OUTSIDE.sentBack(reason);
    }
  }

  private get origin() {
    return originOf(this.session.turn.id);
  }

  private mayGoOn(): boolean {
    const run = this.project.store.latest();
    return !this.end.failure && !this.end.crash && (this.run === undefined || run?.status === 'open');
  }

  /** A string says why it cannot be read. */
  private readContract(): Contract | string | undefined {
    try {
      return waitingContract(this.project);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return REFUSAL.badContract(error.message);
    }
  }

  /** Gives the reason if the contract is refused. */
  private async playRound(contract: Contract): Promise<string | undefined> {
    const { session, project, cast, crew } = this;
    const first = await open(session, contract);
    // Two reviewers have given no verdict by now. The second try is let through, with a flag.
    const { run, answer } = first.answer.refuse === REFUSAL.reviewFirst ? await open(session, contract) : first;
    if (!run || answer.refuse) return answer.refuse;
    this.run = run.id;
    const id = randomUUID();
    const sealed = await seal(session, run, contract, id);
    if (sealed.refuse) return sealed.refuse;

    await crew.proceed();
    const part = isRetry(run) ? cast.retry : cast.executor;
    const caches = executorCaches(project, !part.agent.confinesItself);
    const executor = crew.add(part, id);
    const { context: brief = '' } = await start(session, run, { agent: id, transcript: null, caches });
    const round = runningRound(project.store.latest());
    if (round?.agent !== id) return REFUSAL.overtaken;
    this.round = round.n;
    await this.meter(this.manager, round.n);
    await this.metered(executor, () => this.execute(run, executor, OUTSIDE.briefed('executor', brief)));
    await this.reviewRound();
    return undefined;
  }

  /** The executor works and is audited, until its round ends. */
  private async execute(run: Run, executor: Member, brief: string): Promise<void> {
    const { session, project } = this;
    const isOurs = (now: Run | null) => runningRound(now)?.agent === executor.id;
    const isInTime = async () => {
      await closeDeadRound(project);
      return isOurs(project.store.latest());
    };
    for (let words: string | undefined = brief; words; ) {
      const outcome = await this.crew.ask(executor, words, isInTime);
      if (!outcome) return;
      const fault = this.faultOf(executor, outcome);
      if (fault) {
        await project.store.update(run.id, (now) => ({ events: isOurs(now) ? executorFailed(now, fault) : [] }));
        return;
      }
      words = (await audit(session, run, executor.id, outcome.lastMessage ?? '')).refuse;
    }
  }

  /** Under `review: every-round`. One that gives no verdict is asked for again when the next manager starts. */
  private async reviewRound(): Promise<void> {
    const run = unfinishedRun(this.project);
    if (run?.reviewDue?.scope === 'round' && this.mayGoOn()) await this.review(run);
  }

  private async review(before: Run): Promise<void> {
    const { session, project, crew } = this;
    await crew.proceed();
    const reviewer = crew.add(this.cast.reviewer);
    if ((await sealReview(session, reviewer.id)).refuse) return;
    const { context: brief = '' } = await startReview(project, before, reviewer.id, null);
    const run = project.store.latest();
    const started = run?.reviewer;
    if (!run || started?.agent !== reviewer.id) return;
    const giveUp = (why: ModelFailure | string) =>
      project.store.update(run.id, (now) => ({
        events: now.reviewer?.agent === reviewer.id ? reviewFailed(now, why) : [],
      }));
    const { executorTimeout } = run.policy;
    await this.metered(reviewer, async () => {
      const isInTime = async () => awake.now() - reviewer.began < executorTimeout * 1000;
      const outcome = await crew.ask(reviewer, OUTSIDE.briefed('reviewer', brief), isInTime);
      const fault = outcome
        ? this.faultOf(reviewer, outcome)
        : `the reviewer timed out after ${executorTimeout} s (executor_timeout)`;
      await (fault ? giveUp(fault) : endReview(project, run, started, outcome?.lastMessage ?? ''));
    });
  }

  /** The manager has written no contract. Gives the reason if the gate sends it back. */
  private async finish(): Promise<string | undefined> {
    const { session, project, origin } = this;
    while (this.mayGoOn()) {
      const before = unfinishedRun(project);
      const { refuse } = await onStop(project, this.cast.host, { ...origin, kind: 'stop' }, session);
      const run = unfinishedRun(project);
      const isAsked =
        run?.reviewDue?.scope === 'final' &&
        (before?.reviewDue?.scope !== 'final' || run.counts.asks > before.counts.asks);
      if (!refuse || !isAsked) return refuse;
      await this.review(run);
    }
    return undefined;
  }

  /** What went wrong with an agent, which also ends the turn. */
  private faultOf({ part: { role } }: Member, { failure, crash }: Outcome): ModelFailure | string | undefined {
    this.end.failure = failure && { ...failure, role };
    this.end.crash = crash && `the ${role} failed: ${crash}`;
    return failure ?? this.end.crash;
  }

  /** An executor's or a reviewer's work. Neither may speak for the manager, and nor may a command that they wrote. */
  private async metered(member: Member, work: () => Promise<void>): Promise<void> {
    await this.meter(member, this.round);
    try {
      await work();
    } finally {
      removeNext(this.project.cwd);
      await this.meter(member, this.round);
    }
  }

  private async meter(member: Member, round: number | null): Promise<void> {
    if (this.run) await this.project.store.record(this.run, this.crew.used(member, round));
  }
}
