// The agents of one manager's turn, of which one works at a time.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { OUTSIDE } from '../../../templates/outside.ts';
import type { Headless, Outcome } from '../../hosts/agents/headless.ts';
import { clearLeftovers } from '../../hosts/agents/leftovers.ts';
import type { Host } from '../../hosts/host.ts';
import type { AgentRole } from '../../hosts/model-failure.ts';
import type { Used } from '../../journal/events.ts';
import { runnerFolder } from '../../loop/session/runner-mode.ts';
import type { Session } from '../../loop/session/session.ts';
import { publishMemory } from '../../project/state-folder.ts';
import { awake } from '../../system/clock.ts';
import { removeTemporary } from '../../workspace/temporary.ts';
import { agentEnds, type Lease } from '../control.ts';
import { TICK_MS } from '../watch.ts';
import { headless, type Part } from './cast.ts';

export interface Member {
  id: string;
  part: Part;
  program: Headless;
  began: number;
  /** Its first prompt, once it has had one. */
  brief?: string;
}

export class Crew {
  /** The role whose process is running. With none, the kit itself is at work. */
  working?: AgentRole;
  private readonly members: Member[] = [];

  constructor(
    private readonly session: Session,
    private readonly host: Host,
    private readonly lease: Lease,
    /** Throws if the turn is to be halted before any more tokens are spent. */
    readonly proceed: () => Promise<void>,
  ) {}

  get tokens(): number {
    return this.members.reduce((sum, { program }) => sum + program.progress().tokens, 0);
  }

  add(part: Part, id: string = randomUUID()): Member {
    const { project } = this.session;
    const member = { id, part, program: headless(project, this.host, part, runnerFolder(project)), began: awake.now() };
    this.members.push(member);
    return member;
  }

  /**
   * Gives a member a prompt, and returns once all its processes are gone: with nothing, if it was ended because
   * `isWanted` no longer held. It throws if the turn is halted.
   */
  async ask(member: Member, words: string, isWanted = async () => true): Promise<Outcome | undefined> {
    const { project, halted } = this.session;
    const { program, brief } = member;
    await publishMemory(project);
    await this.proceed();
    member.brief ??= words;
    const agent = program.start(brief === undefined || program.remembers ? words : OUTSIDE.again(brief, words));
    this.working = member.part.role;
    try {
      this.lease.track(agent.keeper);
      while (await isWanted()) {
        const outcome = await Promise.race([agent.ended, sleep(TICK_MS)]);
        halted?.throwIfAborted();
        if (outcome) return outcome;
      }
      return undefined;
    } finally {
      agent.stop();
      await agent.ended;
      this.working = undefined;
      await agentEnds(project);
    }
  }

  /** What a member has used so far. */
  used({ id, part, program, began }: Member, round: number | null): Used {
    const { tokens, model = part.model } = program.progress();
    const seconds = Math.round((awake.now() - began) / 1000);
    return { type: 'used', role: part.role, by: { agent: part.name, model }, turn: id, round, tokens, seconds };
  }

  close(): void {
    const { project } = this.session;
    for (const { program } of this.members) removeTemporary(project.repo.privateDir, program.job.state);
    clearLeftovers(runnerFolder(project));
  }
}
