// One manager's turn under `run`, which takes the loop through the steps that a host's hooks would.

import { randomUUID } from 'node:crypto';
import { REFUSAL } from '../../templates/manager.ts';
import { PLAN } from '../../templates/plan.ts';
import { RUN_PROMPT } from '../../templates/run.ts';
import type { Contract } from '../config/contract.ts';
import type { Outcome } from '../hosts/agents/agent.ts';
import type { ModelFailure } from '../hosts/model-failure.ts';
import { isRetry, type Run, runningRound } from '../journal/state.ts';
import { meansOf } from '../loop/brief.ts';
import { MAX_HOLDS } from '../loop/decide/decision.ts';
import { endsWithRound } from '../loop/decide/gate.ts';
import { deliverNews } from '../loop/news.ts';
import { endReview, sealReview, startReview } from '../loop/review.ts';
import { audit, finish, open, seal, start } from '../loop/round.ts';
import type { ManagersExit } from '../loop/session/next-file.ts';
import { nextFromMessage, readContract, takeExit } from '../loop/session/next-file.ts';
import { keepScreenshots } from '../loop/session/screenshots.ts';
import type { Session } from '../loop/session/session.ts';
import { commitStyleOf, recapFor } from '../loop/session/session-start.ts';
import { noteWaits } from '../loop/session/turn-end.ts';
import { beginTurn } from '../loop/session/turn-start.ts';
import { listen } from '../loop/tools/socket.ts';
import { runTool } from '../loop/tools/tools.ts';
import { waitingMessage } from '../project/calls.ts';
import { takeUpPlan } from '../project/checklist-file.ts';
import { type Project, unfinishedRun } from '../project/project.ts';
import { removeNext } from '../project/state-folder.ts';
import { closeDeadRound, executorFailed, reviewFailed } from '../recovery/dead-rounds.ts';
import { viewOfPlan } from '../report/plan.ts';
import { awake } from '../system/clock.ts';
import { clip, lines } from '../system/text.ts';
import type { TurnAgent, TurnAgents } from './agents.ts';
import type { ManagerEnd } from './next-action.ts';
import type { Roles } from './roles.ts';
import type { Task } from './task.ts';

/** Why a manager is started. */
export interface ManagerStart {
  /** The user's request or follow-up. */
  words?: Task;
  /** The user may have been at work since the last manager, so their changes are taken in, and a pause is lifted. */
  afterUser: boolean;
}

const MAX_CLOSING = 4000;

const DONE: ManagersExit = { exit: { stop: 'done', why: '', retire: [], waivers: [] } };

/** Whether a step of the loop, between these two states, has asked for a review. */
function askedForReview(before: Run | null, after: Run | null): after is Run {
  if (!after?.reviewDue) return false;
  return after.reviewDue.scope !== before?.reviewDue?.scope || after.counts.asks > before.counts.asks;
}

/** For a manager that is to open the run. */
function whatTheCallRequires(project: Project): string {
  const { done = [], plan } = waitingMessage(project) ?? {};
  const view = plan && viewOfPlan({ plan, settled: {} });
  return lines(done.length > 0 && RUN_PROMPT.done(done), view && PLAN.given(view));
}

export class ManagerTurn {
  /** Filled in as the turn goes, so that it holds even if the turn is halted. */
  readonly end: Pick<ManagerEnd, 'failure' | 'crash' | 'lastMessage' | 'refusal'> = {};
  private readonly project: Project;
  /** The run that the manager has worked on, and its round. */
  private run?: string;
  private round: number | null = null;
  /** What its last answer held for the user. */
  private said = '';

  constructor(
    private readonly session: Session,
    private readonly roles: Roles,
    private readonly agents: TurnAgents,
    /** Whether `--max-rounds` lets no manager follow this one. */
    private readonly isLast: () => boolean,
  ) {
    this.project = session.project;
  }

  async play({ words, afterUser }: ManagerStart): Promise<void> {
    const { session, project } = this;
    const { manager } = this.agents;
    // Whoever left it there, it is not this manager's.
    removeNext(project.cwd);
    const pause = unfinishedRun(project)?.pause;
    const begun = afterUser ? await beginTurn(session, { words: words?.text, quoted: words?.quoted }) : {};
    this.run = unfinishedRun(project)?.id;
    if (this.run && !afterUser) takeUpPlan(project);
    try {
      await this.meter(manager);
      await this.reviewRound();
      if (!this.mayGoOn()) return;
      const run = unfinishedRun(project);
      const recap = run ? await recapFor(session, run) : whatTheCallRequires(project);
      const news = await deliverNews(project, session.turn.session);
      const paused = pause && RUN_PROMPT.wasPaused(pause.why);
      const situation = lines(recap, news.context, paused, begun.context, await commitStyleOf(project));
      await this.manage(RUN_PROMPT.manager(situation, words?.text));
      if (this.mayFinish()) await this.offerToFinish();
      await this.sumUp();
    } finally {
      await this.meter(manager);
    }
  }

  /** The manager is sent back until it has had its round or may end. The gate counts its own refusals. */
  private async manage(opening: string): Promise<void> {
    for (let prompt = opening, refused = 0; refused <= MAX_HOLDS; ) {
      if (!(await this.askManager(prompt))) return;
      const { contract, refuse } = readContract(this.project);
      this.end.refusal = contract ? await this.playRound(contract) : refuse;
      const reason = contract || refuse ? this.end.refusal : await this.finish();
      if (!reason || !this.mayGoOn()) return;
      if (this.end.refusal) refused += 1;
      prompt = RUN_PROMPT.sentBack(reason);
    }
  }

  /** Says whether it has answered. */
  private async askManager(prompt: string): Promise<boolean> {
    const outcome = await this.agents.ask(this.agents.manager, prompt);
    if (!outcome || this.faultOf(this.agents.manager, outcome)) return false;
    this.end.lastMessage = outcome.lastMessage;
    this.said = nextFromMessage(this.project, outcome.lastMessage);
    return true;
  }

  /** No user sees a headless manager's words, unless they go on record. */
  private async sumUp(): Promise<void> {
    const run = this.project.store.latest();
    if (!this.said || run?.status !== 'complete' || run.id !== this.run) return;
    await this.project.store.record(run.id, { type: 'summed-up', text: clip(this.said, MAX_CLOSING) });
  }

  private mayGoOn(): boolean {
    const run = this.project.store.latest();
    return !this.end.failure && !this.end.crash && (this.run === undefined || run?.status === 'open');
  }

  /** A task that takes just `--max-rounds` rounds must be able to complete, and no fresh manager will say that it has. */
  private mayFinish(): boolean {
    const run = unfinishedRun(this.project);
    const hasPassed = run?.round?.n === this.round && run.round.verdict === 'pass';
    const isVetoed = run?.review?.verdict === 'fail' && run.review.tree === run.base.tree;
    return hasPassed && !run.finalAudit && !isVetoed && this.mayGoOn() && this.isLast();
  }

  private async offerToFinish(): Promise<void> {
    if (await this.askManager(RUN_PROMPT.lastRound)) await this.finish();
    removeNext(this.project.cwd);
  }

  /** Gives the reason if the contract is refused. */
  private async playRound(contract: Contract): Promise<string | undefined> {
    const { session, project, agents } = this;
    const before = unfinishedRun(project);
    const first = await open(session, contract);
    // Two reviewers have given no verdict by now. The second try is let through, with a flag.
    const wantsReview = first.answer.refuse && askedForReview(before, unfinishedRun(project));
    const { run, answer } = wantsReview ? await open(session, contract) : first;
    if (!run || answer.refuse) return answer.refuse;
    this.run = run.id;
    const id = randomUUID();
    const sealed = await seal(session, run, contract, id);
    if (sealed.refuse) return sealed.refuse;

    await agents.proceed();
    const role = this.roles.get(isRetry(run) ? 'retry' : 'executor');
    const means = meansOf(project, role.hasNetwork, role.hasTools);
    const executor = agents.add(role, id);
    const { context: brief = '' } = await start(session, run, { agent: id, transcript: null, means });
    const round = runningRound(project.store.latest());
    if (round?.agent !== id) return REFUSAL.overtaken;
    this.round = round.n;
    await this.meter(agents.manager);
    await this.metered(executor, () => this.execute(run, executor, RUN_PROMPT.briefed('executor', brief)));
    await (endsWithRound(project.store.latest()) ? this.finish(DONE) : this.reviewRound());
    return undefined;
  }

  /** The executor works and is audited, until its round ends. */
  private async execute(run: Run, executor: TurnAgent, brief: string): Promise<void> {
    const { session, project } = this;
    using _tools = listen(project, (message, hungUp) => runTool(session, JSON.parse(message), hungUp));
    const isOurs = (now: Run | null) => runningRound(now)?.agent === executor.id;
    const isInTime = async () => {
      await closeDeadRound(project);
      return isOurs(project.store.latest());
    };
    for (let words: string | undefined = brief; words; ) {
      const outcome = await this.agents.ask(executor, words, isInTime);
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
    const { session, project, agents, roles } = this;
    await agents.proceed();
    const reviewer = agents.add(roles.get('reviewer'));
    if ((await sealReview(session, reviewer.id)).refuse) return;
    const { context: brief = '' } = await startReview(project, before, reviewer.id, null);
    const run = project.store.latest();
    const started = run?.reviewer;
    if (!run || started?.agent !== reviewer.id) return;
    const { executorTimeout } = run.policy;
    await this.metered(reviewer, async () => {
      const isInTime = async () => awake.now() - reviewer.began < executorTimeout * 1000;
      const outcome = await agents.ask(reviewer, RUN_PROMPT.briefed('reviewer', brief), isInTime);
      const fault = outcome
        ? this.faultOf(reviewer, outcome)
        : `the reviewer timed out after ${executorTimeout} s (executor_timeout)`;
      if (fault) {
        await project.store.update(run.id, (now) => ({
          events: now.reviewer?.agent === reviewer.id ? reviewFailed(now, fault) : [],
        }));
        return;
      }
      const pictures = await keepScreenshots(
        roles.host,
        reviewer.session.transcript ?? null,
        project.store.logs(run.id),
      );
      await endReview(project, run, started, outcome?.lastMessage ?? '', pictures);
    });
  }

  /** The manager has written no contract, or its last has passed. Gives the reason if the gate sends it back. */
  private async finish(implied?: ManagersExit): Promise<string | undefined> {
    const { session, project } = this;
    // With no run to pause, the manager's question is left for the call's record.
    for (let run = unfinishedRun(project); run && this.mayGoOn(); run = unfinishedRun(project)) {
      const exit = implied ?? takeExit(project);
      this.said ||= exit.exit?.why ?? '';
      if (!implied) await deliverNews(project, session.turn.session, false);
      // The next manager gets it.
      if (noteWaits(run, session.turn.session, exit)) break;
      const { refuse } = await finish(session, run, () => ({ ...exit, reviewerAtWork: false }));
      const after = unfinishedRun(project);
      if (!refuse || !askedForReview(run, after)) return refuse;
      await this.review(after);
    }
    return undefined;
  }

  /** What went wrong with an agent, which also ends the turn. */
  private faultOf({ role: { role } }: TurnAgent, { failure, crash }: Outcome): ModelFailure | string | undefined {
    this.end.failure = failure && { ...failure, role };
    this.end.crash = crash && `the ${role} failed: ${crash}`;
    return failure ?? this.end.crash;
  }

  /** An executor's or a reviewer's work. Neither may speak for the manager, and nor may a command that they wrote. */
  private async metered(agent: TurnAgent, work: () => Promise<void>): Promise<void> {
    // The final review counts for no round.
    const isFinal = agent.role.role === 'reviewer' && unfinishedRun(this.project)?.reviewDue?.scope === 'final';
    const round = isFinal ? null : this.round;
    await this.meter(agent, round);
    try {
      await work();
    } finally {
      removeNext(this.project.cwd);
      await this.meter(agent, round);
    }
  }

  private async meter(agent: TurnAgent, round = this.round): Promise<void> {
    if (this.run) await this.project.store.record(this.run, this.agents.used(agent, round));
  }
}
