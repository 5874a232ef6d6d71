// One `codex exec` whose manager is played a reply at a time, so that each can depend on what the kit has just said.
import type { Fixture } from './fixture.ts';
import type { Item, ModelRequest, Reply } from './model.ts';
import { finish, judgement, next, review, say, spawn, wait } from './replies.ts';

/** What followed one of the manager's moves. */
export interface Heard {
  /** All that was added to the conversation. */
  told: string;
  seconds: number;
}

export interface Ending extends Heard {
  reviewed: boolean;
}

/** An audit may outlast any number of waits, but a kit that never gives a verdict must not hang the caller. */
const MAX_WAITS = 120;

const VERDICT = /^\[lh\] Round \d+:? (PASS|FAIL|BLOCKED|INTERRUPTED)/m;

const textOf = ({ content, output }: Item): string =>
  [content, output]
    .flat()
    .map((part) => (typeof part === 'string' ? part : ((part as { text?: string } | undefined)?.text ?? '')))
    .join('\n');

export class Conversation {
  /** Whether Codex has exited. */
  ended = false;
  private readonly root: Reply[] = [];
  private readonly children: Reply[][] = [];
  private requests: ModelRequest[] = [];
  private seen = 0;
  private hear: (told: string) => void = () => {};
  private answer: (reply: Reply) => void = () => {};

  /** Resolves when Codex asks for the manager's first reply. */
  static async start(project: Fixture, prompt: string): Promise<Conversation> {
    const self = new Conversation();
    const model = await project.serve({ root: self.root, children: self.children });
    self.requests = model.requests;
    const asked = self.listen();
    const codex = project.exec(['codex', 'exec', '-s', 'workspace-write', prompt], { timeout: 0 }).then((result) => {
      model.close();
      self.ended = true;
      self.hear('');
      return result;
    });
    await asked;
    if (self.ended) throw new Error(`Codex did not start:\n${(await codex).stderr}`);
    return self;
  }

  private listen(): Promise<string> {
    this.root.push(({ body: { input } }) => {
      const added = input.slice(this.seen).filter(({ role }) => role !== 'assistant');
      this.seen = input.length;
      this.hear(added.map(textOf).join('\n').trim());
      return new Promise((resolve) => {
        this.answer = resolve;
      });
    });
    return new Promise((resolve) => {
      this.hear = resolve;
    });
  }

  /** Gives the manager's next replies, and returns what it is told up to its next request or the session's end. */
  private async play(...replies: Reply[]): Promise<Heard> {
    const [started, told] = [performance.now(), [] as string[]];
    for (const reply of replies) {
      if (this.ended) break;
      const heard = this.listen();
      this.answer(reply);
      told.push(await heard);
    }
    return { told: told.join('\n').trim(), seconds: (performance.now() - started) / 1000 };
  }

  private nextChild(replies: Reply[]): void {
    this.children[this.requests.filter(({ role, turn }) => role === 'child' && turn === 0).length] = replies;
  }

  /** One round, timed from the spawn to the verdict. */
  async round(contract: object, executor: Reply[]): Promise<Heard & { refused: boolean }> {
    await this.play(next(contract));
    this.nextChild(executor);
    const started = performance.now();
    let { told } = await this.play(spawn());
    const refused = !/^\{"task_name"/m.test(told);
    for (let waits = 0; !refused && !this.ended && !VERDICT.test(told) && waits < MAX_WAITS; waits++) {
      told += `\n${(await this.play(wait())).told}`;
    }
    return {
      told: told.slice(Math.max(0, told.search(VERDICT))),
      refused,
      seconds: (performance.now() - started) / 1000,
    };
  }

  /**
   * Ends with `stop: done`, and has a reviewer pass the work if the kit asks for one. The time includes the review.
   * With `restate`, the manager writes `stop: done` again after the review.
   */
  async finish({ restate = false } = {}): Promise<Ending> {
    const audit = await this.play(...finish());
    if (!audit.told.includes('lh_reviewer')) {
      await this.leave();
      return { ...audit, reviewed: false };
    }
    this.nextChild([judgement('pass')]);
    const rest = await this.play(...review(), ...(restate ? finish() : [say('Checks passed.')]));
    await this.leave();
    return { told: `${audit.told}\n${rest.told}`, seconds: audit.seconds + rest.seconds, reviewed: true };
  }

  /** Ends the turn in a way that starts no final audit. */
  async leave(): Promise<void> {
    await this.play(next({ stop: 'ask', why: 'Shall I go on?' }));
    while (!this.ended) await this.play(say('Shall I go on?'));
  }
}
