// The agents of one manager's turn, of which one works at a time.
import { randomUUID } from 'node:crypto';
import { RUN_PROMPT } from '../../templates/run.ts';
import type { AgentSession, Outcome } from '../hosts/agents/agent.ts';
import { clearLeftovers } from '../hosts/agents/leftovers.ts';
import type { AgentRole } from '../hosts/model-failure.ts';
import type { Used } from '../journal/events.ts';
import { runnerFolder } from '../project/runner-files.ts';
import { publishMemory } from '../project/state-folder.ts';
import { awake } from '../system/clock.ts';
import type { CallContext } from './context.ts';
import { agentEnds } from './control.ts';
import type { Role } from './roles.ts';

export const TICK_MS = 200;

export interface TurnAgent {
  id: string;
  role: Role;
  session: AgentSession;
  began: number;
  /** Its first prompt, once it has had one. */
  brief?: string;
}

/** The outcome, unless a tick passes first. */
function withinTick(ended: Promise<Outcome>): Promise<Outcome | undefined> {
  let timer: NodeJS.Timeout;
  const tick = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, TICK_MS, undefined);
  });
  return Promise.race([ended, tick]).finally(() => clearTimeout(timer));
}

export class TurnAgents {
  /** The role whose process is running. With none, the kit itself is at work. */
  working?: AgentRole;
  readonly manager: TurnAgent;
  private readonly all: TurnAgent[] = [];
  private readonly turn = randomUUID();

  constructor(
    private readonly context: Pick<CallContext, 'project' | 'roles' | 'lease'>,
    private readonly halted: AbortSignal,
    /** Throws if the turn is to be halted before any more tokens are spent. */
    readonly proceed: () => Promise<void>,
  ) {
    this.manager = this.add(context.roles.get('manager'), this.turn);
  }

  get tokens(): number {
    return this.all.reduce((sum, { session }) => sum + session.progress().tokens, 0);
  }

  add(role: Role, id: string = randomUUID()): TurnAgent {
    const session = role.open({ session: this.turn, turn: this.turn, agent: id === this.turn ? null : id });
    const agent = { id, role, session, began: awake.now() };
    this.all.push(agent);
    return agent;
  }

  /**
   * Gives an agent a prompt, and returns once all its processes are gone: with nothing, if it was ended because
   * `isWanted` no longer held. It throws if the turn is halted.
   */
  async ask(agent: TurnAgent, words: string, isWanted = async () => true): Promise<Outcome | undefined> {
    const { project, lease } = this.context;
    const { session, brief } = agent;
    await publishMemory(project);
    await this.proceed();
    agent.brief ??= words;
    const started = session.start(brief === undefined || session.remembers ? words : RUN_PROMPT.again(brief, words));
    this.working = agent.role.role;
    try {
      lease.track(started.supervisor);
      while (await isWanted()) {
        const outcome = await withinTick(started.ended);
        this.halted.throwIfAborted();
        if (outcome) return outcome;
      }
      return undefined;
    } finally {
      started.stop();
      await started.ended;
      this.working = undefined;
      await agentEnds(project);
    }
  }

  /** What an agent has used so far. */
  used({ id, role, session, began }: TurnAgent, round: number | null): Used {
    const { tokens, model = role.model } = session.progress();
    const seconds = Math.round((awake.now() - began) / 1000);
    return { type: 'used', role: role.role, by: { agent: role.name, model }, turn: id, round, tokens, seconds };
  }

  close(): void {
    for (const { session } of this.all) session.close();
    clearLeftovers(runnerFolder(this.context.project));
  }
}
